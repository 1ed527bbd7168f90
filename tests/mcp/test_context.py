import re

import pytest

from sourcette import Index
from sourcette.mcp.context_tool import context
from sourcette.mcp.server import answer_call
from sourcette.mcp.workspace import Workspace
from trees import write_tree

STEPS = "".join(f"    total += step_{n}\n" for n in range(300))
FILES = {
    "billing.py": f"def refund(order):\n{STEPS}    cancel_the_voucher(order)\n{STEPS}",
    "tax.py": 'def round_tax(amount):\n    """Round half up."""\n    return amount  # \x1b[31m\n',
    "shop.py": "from tax import round_tax\n\n\ndef checkout():\n    round_tax(1)\n",
    "tests/test_tax.py": "from tax import round_tax\n\n\ndef test_half():\n    round_tax(2)\n",
    ".env": "VOUCHER=hush_hush\n",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    root = write_tree(tmp_path_factory.mktemp("context") / "shop", FILES)
    Index(root / "index.db").sync(root, skip=["embeddings"])
    workspace = Workspace(str(root / "index.db"))
    return lambda task, **options: answer_call(context, workspace, {"task": task, **options})


def test_a_task_gets_source_users_and_tests(ask):
    assert ask("tax is rounded wrongly").split("\n\n")[0].splitlines() == [
        "tax.py:1-3  function round_tax",
        "used by: shop.py:5",
        "tests: tests/test_tax.py",
        "1 def round_tax(amount):",
        '2     """Round half up."""',
        "3     return amount  # \\x1b[31m",
    ]


@pytest.mark.parametrize("budget", [1000, 2500, 8000])
def test_a_long_definition_is_cut_to_the_budget_around_its_best_line(ask, budget):
    answer = ask("cancel the voucher", budget=budget)
    assert budget * 0.9 < len(answer) <= budget
    assert re.search(
        r"(?s)\n1 def refund\(order\):\n…\n.*\n302     cancel_the_voucher.*\n…", answer
    )
    assert "hush" not in answer


def test_a_task_that_matches_nothing_says_so(ask):
    assert ask("qqqq zzzz").startswith("[no definitions")
