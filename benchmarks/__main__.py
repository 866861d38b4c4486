"""Print the benchmarks as Markdown. Name some to run only those."""

import sys

from cobaya_bbnet.analysis.compare.record import environment
from cobaya_bbnet.analysis.markdown import text_table
from cobaya_bbnet.errors import require_choice

from . import calls, posteriors, samplers, start_up

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        calls.single_points,
        calls.batches,
        samplers.cobaya,
        samplers.montepython,
        posteriors.posteriors,
        posteriors.fit,
        start_up.processes,
    )
}

print(", ".join(f"{key} {value}" for key, value in environment().items()))
for name in sys.argv[1:] or BENCHMARKS:
    require_choice("benchmark", name, BENCHMARKS)
    header, *rows = BENCHMARKS[name]()
    print(f"\n{text_table(list(map(str, header)), rows)}", flush=True)
