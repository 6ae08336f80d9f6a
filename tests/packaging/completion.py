"""Types into an interactive bash or zsh, and compares what is completed with the program's --help.

Usage: completion.py SHELL SHARE, where SHARE holds the completions and presets as an installation does.
"""

import os
import pty
import re
import select
import subprocess
import sys
from pathlib import Path

TAB, EVERY_MATCH = "\t", "\x0f"
SHELLS = {
    "bash": (
        ["bash", "--norc", "-i"],
        "bind '\"\\C-o\": insert-completions'; source $SHARE/bash-completion/completions/shapeseek",
    ),
    "zsh": (
        ["zsh", "-f", "-i"],
        "bindkey -e; fpath=($SHARE/zsh/site-functions $fpath); autoload compinit; compinit -u -D;"
        "zle -C every complete-word _generic; bindkey ^O every;"
        "zstyle ':completion:every:*' completer _all_matches _complete;"
        "zstyle ':completion:every:*' insert true",
    ),
}
# Each starts with a letter of its own.
ODD_NAMES = [
    "a b.stl",
    "b'c\".stl",
    "c$(touch injected).stl",
    "d`touch injected`;&.stl",
    "e*[x]?.stl",
    "f\\g.stl",
    "h=i:j.stl",
    "kpi\u00e8ce!.stl",
    "l\nm.stl",
]


class Shell:
    def __init__(self, name: str, share: str) -> None:
        command, setup = SHELLS[name]
        pid, self.terminal = pty.fork()
        if pid == 0:
            home = os.getcwd()
            settings = {"SHARE": share, "HOME": home, "TERM": "dumb", "INPUTRC": os.devnull, "HISTFILE": ""}
            os.execvpe(command[0], command, os.environ | settings | {"LC_ALL": "C.UTF-8"})
        self.enter(setup + "; record() { printf '%s\\0' \"$@\" >.words; }; PS1=pro''mpt:")

    def enter(self, keys: str) -> None:
        os.write(self.terminal, keys.encode() + b"; echo fini''shed\n")
        self.screen = b""
        while not re.search(rb"finished.*prompt:", self.screen, re.DOTALL):
            assert select.select([self.terminal], [], [], 120)[0], (keys, self.screen)
            self.screen += os.read(self.terminal, 4096)

    def words(self, keys: str, program: str = "shapeseek") -> list[str]:
        """The arguments that the program would get after these keys."""
        Path(".words").unlink(missing_ok=True)
        self.enter(f"{program} {keys}\x01record \x05")
        return Path(".words").read_text("utf-8").split("\0")[1:-1]

    def expect(self, keys: str, *wanted: str, program: str = "shapeseek") -> None:
        words = self.words(keys, program)
        assert sorted(words) == sorted(wanted), (keys, words, wanted, self.screen)


def help_of(*command: str) -> str:
    return subprocess.run(
        ["shapeseek", *command, "--help"], check=True, capture_output=True, text=True
    ).stdout


def options_of(*command: str) -> dict[str, str]:
    """Each long option, with the word that stands for its value."""
    lines = help_of(*command).split("\nOptions", 1)[1].splitlines()
    return {line[6:].split(" ")[0]: line[6:].split(" ")[1] for line in lines if line[6:8] == "--"}


def check_help(shell: Shell) -> None:
    commands = [line.split()[0] for line in help_of().split("Commands:\n")[1].split("\n\n")[0].splitlines()]
    assert "search" in commands
    shell.expect(EVERY_MATCH, *commands)
    seen = set()
    for command in [[], *([name] for name in commands)]:
        options = options_of(*command)
        assert "--json" in options
        offered = shell.words(" ".join([*command, "--" + EVERY_MATCH]))[len(command) :]
        assert sorted(word.rstrip("=") for word in offered) == sorted(options), (command, offered)
        for option, value in options.items():
            if "|" in value and option not in seen:
                seen.add(option)
                shell.expect(" ".join([*command, option, EVERY_MATCH]), *command, option, *value.split("|"))
    assert "--precision" in seen


def check_values(shell: Shell) -> None:
    os.mkdir("photo set")
    Path("photo.jpg").touch()
    Path("query.stl").touch()
    shell.expect(f"--json sea{TAB}", "--json", "search")
    shell.expect(f"search --precision=b{TAB}", "search", "--precision=bf16")
    shell.expect(f"search --html=qu{TAB}", "search", "--html=query.stl")
    shell.expect(f"search -k qu{TAB}", "search", "-k", "qu")
    shell.expect(f"search --json qu{TAB}", "search", "--json", "query.stl")
    shell.expect(f"index -o qu{TAB}", "index", "-o", "query.stl")
    shell.expect(f"train comp{TAB}", "train", "compact")
    shell.expect(f"train qu{TAB}", "train", "query.stl")
    shell.expect(f"train compact comp{TAB}", "train", "compact", "comp")
    assert shell.words(f"train --photos ph{TAB}")[-1].rstrip("/") == "photo set"
    os.symlink(os.environ["SHAPESEEK"], "shapeseek")
    shell.expect(f"sea{TAB}", "search", program="~/shapeseek")


def check_names(shell: Shell) -> None:
    os.mkdir("odd")
    for name in ODD_NAMES:
        Path("odd", name).touch()
    for name in ODD_NAMES:
        shell.expect(f"info odd/{name[0]}{TAB}", "info", f"odd/{name}")
    shell.expect(f"info 'odd/a {TAB}", "info", "odd/a b.stl")
    shell.expect(f"--threads '$(touch injected)' sea{TAB}", "--threads", "$(touch injected)", "search")
    assert not list(Path().rglob("injected"))


if __name__ == "__main__":
    session = Shell(sys.argv[1], sys.argv[2])
    check_help(session)
    check_values(session)
    check_names(session)
