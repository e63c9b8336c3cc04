import ast
from pathlib import Path

import ros_handpose

PACKAGE = Path(ros_handpose.__file__).parent
LAYERS = [
    {"errors", "arrays", "kept", "files", "options", "resources", "yaml_files"},
    *({name} for name in ("geometry", "tracking", "arm", "hand", "scene", "intent", "contact")),
    *({name} for name in ("robot", "settings", "pipeline", "api", "learning", "messages")),
    {"bags", "viewer"},
    *({name} for name in ("demo", "nodes", "bench", "cli")),
    {"__init__", "__main__"},
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}


def imports():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, part, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                for alias in node.names:
                    yield path, part, [*node.module.split("."), alias.name]


def test_imports_go_one_way():
    upward = [
        f"{path} imports {'.'.join(module)}"
        for path, part, module in imports()
        if module[0] == "ros_handpose"
        and RANK.get(module[-1 if len(module) < 2 else 1], -1) > RANK[part]
    ]
    assert not upward


def test_rclpy_and_torch_stay_in_their_own_folders():
    homes = {"rclpy": "nodes", "torch": "learning"}
    assert not [path for path, part, module in imports() if homes.get(module[0], part) != part]
