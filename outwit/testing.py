"""The conformance suite: what every component, preset and domain must do, ours and yours.

It needs no test framework. With pytest:

    @pytest.mark.parametrize("check", outwit.testing.checks("my-package"), ids=str)
    def test_it_conforms(check):
        check()
"""

from outwit.plugins.lab.conformance.suite import check_component, checks

__all__ = ["check_component", "checks"]
