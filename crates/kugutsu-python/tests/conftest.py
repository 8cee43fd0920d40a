from pathlib import Path

import pytest

import kugutsu


@pytest.fixture
def root():
    return Path(__file__).parents[3]


@pytest.fixture
def flag_path(root):
    """A model with round numbers. Its first lines say what to expect."""
    return root / "crates/kugutsu-c/tests/flag/flag.fbx"


@pytest.fixture
def flag(flag_path):
    return kugutsu.load(flag_path)


@pytest.fixture
def puppet(root):
    return kugutsu.load(root / "assets/puppet.fbx")
