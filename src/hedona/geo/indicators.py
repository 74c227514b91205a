"""The formulas of remote sensing, on arrays in which NaN is a missing pixel."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints

ZERO_CELSIUS_K = 273.15
_SECOND_RADIATION_CONSTANT_UM_K = 14388.0


@dataclass(frozen=True)
class Atmosphere:
    """Transmittance, and the path radiances in W/(m² sr µm)."""

    transmittance: float
    upwelling: float
    downwelling: float


@dataclass(frozen=True)
class Thermal:
    """What turns a Level-1 thermal band's radiance into a temperature."""

    k1: float
    k2: float
    wavelength_um: float
    atmosphere: Atmosphere | None = None

    def brightness_k(self, radiance: Floats) -> Floats:
        return np.asarray(self.k2 / np.log(self.k1 / np.where(radiance > 0, radiance, np.nan) + 1))

    def surface_k(self, radiance: Floats, emissivity: Floats) -> Floats:
        """Equation 5 of the green value paper: radiative transfer if the atmosphere is known, else emissivity alone."""
        if (air := self.atmosphere) is not None:
            leaving_ground = (radiance - air.upwelling) / air.transmittance
            return self.brightness_k((leaving_ground - (1 - emissivity) * air.downwelling) / emissivity)
        brightness = self.brightness_k(radiance)
        correction = self.wavelength_um * brightness / _SECOND_RADIATION_CONSTANT_UM_K * np.log(emissivity)
        return np.asarray(brightness / (1 + correction))


def ndvi(red: Floats, near_infrared: Floats) -> Floats:
    """Equation 4. Over dark water a corrected reflectance can be just below 0, and the ratio then needs bounding."""
    total = near_infrared + red
    return np.asarray(np.clip((near_infrared - red) / np.where(total != 0, total, np.nan), -1, 1))


def emissivity(greenness: Floats) -> Floats:
    """From the share of vegetation that NDVI implies."""
    return np.asarray(0.004 * np.clip((greenness - 0.2) / 0.3, 0, 1) ** 2 + 0.986)


def _clear_in_collection_2(quality: Ints) -> Bools:
    """No fill, dilated cloud, cirrus, cloud, shadow or snow. The "clear" bit would let shadow through."""
    clear: Bools = quality & 0b111111 == 0
    return clear


def _clear_in_collection_1(quality: Ints) -> Bools:
    """No fill or cloud bit, and no high confidence of shadow, snow or cirrus."""
    clear: Bools = (quality & 0b10001 == 0) & np.all([(quality >> bit) & 3 != 3 for bit in (7, 9, 11)], axis=0)
    return clear


def _clear_scene_class(classes: Ints) -> Bools:
    return ~np.isin(classes, (0, 1, 3, 8, 9, 10, 11))


CLOUD_MASKS: dict[str, Callable[[Ints], Bools]] = {
    "qa": _clear_in_collection_2,
    "bqa": _clear_in_collection_1,
    "scl": _clear_scene_class,
}
