import pytest

from annotator.actions.improving.ordering import has_gepa

needs_gepa = pytest.mark.skipif(not has_gepa(), reason="gepa has no build for this Python")
