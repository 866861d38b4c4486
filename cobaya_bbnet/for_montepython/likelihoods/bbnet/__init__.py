"""The likelihood that MontePython imports as `likelihoods.bbnet`."""

from pathlib import Path
from typing import Any

from montepython.io_mp import ConfigurationError
from montepython.likelihood_class import Likelihood

from cobaya_bbnet.errors import BBNetError, require_choice
from cobaya_bbnet.for_montepython.plugin import Plugin
from cobaya_bbnet.model.bundle import locate, shipped_models


class bbnet(Likelihood):
    def __init__(self, path: str, data: Any, command_line: Any) -> None:
        # `path` points into MontePython's own tree.
        super().__init__(str(Path(__file__).with_name("bbnet.data")), data, command_line)

    def read_from_file(self, path: str, data: Any, command_line: Any) -> None:
        """Runs before MontePython logs `self.dictionary`, from which it restarts a chain."""
        super().read_from_file(path, data, command_line)
        options = self.dictionary
        try:
            for name in vars(data.bbnet):
                require_choice("option of bbnet", name, options)
            self.plugin = Plugin(data, options)
            found = self.plugin.emulator.bundle.weights_checksum
            if options["weights_checksum"] not in (None, found):
                raise BBNetError(f"The model {self.model} has other weights than this folder's chains used.")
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
