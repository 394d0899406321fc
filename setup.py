"""Lists the packages. pyproject.toml cannot both find them and add `prompts/`, which lies outside `docedit/`."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["docedit", "docedit.*"]), "docedit.prompts"])
