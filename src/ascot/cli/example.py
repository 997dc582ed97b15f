from ascot.cli.common import OperatorName, SocOption, VariantOption, load_operator
from ascot.cli.projects import users_code


def example(name: OperatorName, soc: SocOption = None, variant: VariantOption = None) -> None:
    """Run an operator's example through the two-phase call, on the simulator."""
    from ascot.tools.example import result_lines, run_example

    with users_code():
        outputs = run_example(load_operator(name, variant), soc)
    for line in result_lines(outputs):
        print(line)
