"""The likelihood that MontePython imports as `likelihoods.bbnet`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from montepython.io_mp import ConfigurationError
from montepython.likelihood_class import Likelihood

from cobaya_bbnet.errors import BBNetError, require_choice
from cobaya_bbnet.for_montepython.plugin import Plugin
from cobaya_bbnet.model.storage import locate, shipped_models

_DEFAULTS = Path(__file__).with_name("bbnet.data")


class bbnet(Likelihood):
    """Measured primordial abundances. Its options are in bbnet.data."""

    def __init__(self, path: str, data: Any, command_line: Any) -> None:
        # `path` points into MontePython's own tree.
        super().__init__(str(_DEFAULTS), data, command_line)

    def read_from_file(self, path: str, data: Any, command_line: Any) -> None:
        """Runs before MontePython logs `self.dictionary`, from which it restarts a chain."""
        # It would parse any line that has "bbnet." in it, such as a folder's name. The first value of an
        # option counts, so the defaults fill in those that an older log.param lacks.
        lines = [line for file in (Path(path), _DEFAULTS) for line in file.read_text().splitlines()]
        with TemporaryDirectory() as folder:
            own = Path(folder, "bbnet.data")
            own.write_text("".join(f"{line}\n" for line in lines if line.startswith("bbnet.")))
            super().read_from_file(str(own), data, command_line)
        self.path = path
        options = self.dictionary
        try:
            for name in vars(data.bbnet):
                require_choice("option of bbnet", name, options)
            self.plugin = Plugin(data, options)
            found = self.plugin.checksum
            if options["weights_checksum"] not in (None, found):
                raise BBNetError(
                    f"The model {self.model} has other weights, or another expansion, than this folder's "
                    "chains used."
                )
        except BBNetError as error:
            raise ConfigurationError(str(error)) from None
        options["weights_checksum"] = found
        if self.model not in shipped_models():
            options["model"] = str(locate(self.model))
        self.use_nuisance = self.plugin.nuisance

    def loglkl(self, cosmo: Any, data: Any) -> float:
        try:
            return self.plugin.log_likelihood(cosmo)
        except BBNetError as error:
            raise ConfigurationError(str(error)) from None
