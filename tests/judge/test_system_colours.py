from itertools import combinations

import numpy as np
import pytest
from PIL import ImageColor
from skimage.color import deltaE_cie76, rgb2lab

from proofdesk.judge.system_colours import SystemColours

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
EYES = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("eye", EYES)
def test_sixteen_systems_look_different_to_every_eye(eye, dark):
    systems = SystemColours(names := "abcdefghijklmnop")
    linear = (np.array([ImageColor.getrgb(systems.of(name, dark=dark)) for name in names]) / 255) ** 2.2
    seen = rgb2lab((linear @ np.transpose(EYES[eye])).clip(0, 1) ** (1 / 2.2))
    assert min(deltaE_cie76(*pair) for pair in combinations(seen, 2)) > 12


def test_a_hundred_systems_have_a_hundred_colours():
    systems = SystemColours(names := [str(number) for number in range(100)])
    assert len({ImageColor.getrgb(systems.of(name)) for name in names}) == 100


def test_a_colour_depends_on_the_order_alone():
    assert SystemColours("ba").of("a") == SystemColours("aab").of("b") != SystemColours("ab").of("a")
    assert SystemColours("ab").of("c") is None
