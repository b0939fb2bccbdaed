# SPDX-License-Identifier: GPL-2.0
"""The command line."""

import argparse
import os
import runpy
import signal
import sys
from pathlib import Path

from . import build, cache, kernels, ktap, machine, matrix, plan, qemu, suite, tools
from .errors import RigError


def _tools(args: argparse.Namespace) -> int:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    command = command or ["bash"]
    if args.kernel:
        command = ["env", *build.variables(kernels.get(args.kernel)), *command]
    here = Path.cwd()
    shared = any(map(here.is_relative_to, (cache.REPO, cache.ROOT, Path("/tmp"))))
    os.execvp("bwrap", tuple(tools.wrap(command, here if shared else None)))


def _qemu(_: argparse.Namespace) -> int:
    print(qemu.binary())
    return 0


def _kernel(args: argparse.Namespace) -> int:
    for name, value in vars(kernels.get(args.series)).items():
        print(f"{name}={value}")
    return 0


def _module(args: argparse.Namespace) -> int:
    print(build.module(kernels.get(args.kernel), args.options))
    return 0


def _boot(args: argparse.Namespace) -> int:
    machine.check(args.dma, args.cpus, args.possible_cpus, args.nodes, args.cards)
    for path in args.file:
        if not path.exists():
            raise RigError(f"--file {path}: no such file or folder")
    kernel = kernels.get(args.kernel)
    module = build.module_path(kernel)
    if not args.no_build:
        build.selftests()
        if args.driver == "bulk" or args.both:
            build.module(kernel)
    files = {"selftests": build.SELFTESTS} if build.SELFTESTS.exists() else {}
    files |= {path.resolve().name: path for path in args.file}
    with cache.claim(cache.BUILD / "vm") as out:
        cache.say(f"booting {kernel.release}; /out and the logs are in {out}")
        if args.command is None:
            cache.say("leave with `exit`, or with Ctrl-a x if the guest hangs")
        spec = machine.Machine(
            kernel=kernel,
            out=out,
            command=args.command,
            dma=args.dma,
            cpus=args.cpus,
            possible_cpus=args.possible_cpus,
            nodes=args.nodes,
            cards=args.cards,
            nic=args.nic,
            memory_mb=args.memory,
            driver=args.driver,
            module=module if module.exists() else None,
            files=files,
            qemu_args=args.qemu_arg,
            kernel_args=args.append,
            timeout=args.timeout,
        )
        result = machine.run(spec, echo=True)
    if not result.ok:
        print(result.report(), file=sys.stderr)
        return 1
    cache.say(f"success after {result.seconds:.0f} s")
    return 0


def _file_job(path: Path) -> suite.Job:
    return lambda: suite.Report(ktap.parse(path.read_text(), 0))


def _test(args: argparse.Namespace) -> int:
    if args.all not in ("0", "1"):
        raise RigError(f"ALL must be 0 or 1, not '{args.all}'")
    choice = plan.Choice(
        args.kernel,
        args.boot,
        args.dma,
        args.cpus,
        args.tests,
        args.cards,
        args.nic,
        args.all == "1",
    )
    kernels.check(choice.kernel)
    boots = plan.select(plan.load(), choice)
    programs = build.selftests()
    suite.check_programs(boots, programs)
    kernel = kernels.get(choice.kernel)
    if any(boot.driver == "bulk" for boot in boots):
        build.module(kernel)
    qemu.binary()
    module = build.module_path(kernel)
    jobs = {b.name: suite.boot_job(b, kernel, module, programs) for b in boots}
    if choice == plan.Choice(kernels.DEFAULT, everything=choice.everything):
        jobs["rig"] = suite.own_tests
    jobs |= {path.stem: _file_job(path) for path in args.also}
    return suite.run(jobs)


def _matrix(args: argparse.Namespace) -> int:
    return matrix.run(args.kernel)


def _test_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--kernel", default=kernels.DEFAULT)
    add("--dma", help=", ".join(machine.DMA_MODES))
    add("--cpus", type=int)
    add("--cards", type=int)
    add("--nic", help=", ".join(machine.NICS))
    add("--boot", help="one boot of selftests/plan.toml")
    add("--tests", help="'PROGRAM [CASE...], ...' instead of the plan's")
    add("--all", default="0", help="1 makes the optional boots too")
    add("--also", action="append", default=[], type=Path, help="KTAP to count")


def _boot_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("command", nargs="?", help="shell text (default: a shell)")
    add("--kernel", default=kernels.DEFAULT)
    add("--dma", default="none", help=", ".join(machine.DMA_MODES))
    add("--cpus", type=int, default=2)
    add("--possible-cpus", type=int, default=0, metavar="N")
    add("--nodes", type=int, default=1, metavar="N", help="NUMA nodes")
    add("--cards", type=int, default=1, help="1, or 2 for a card for each port")
    machine.add_nic_option(parser)
    add("--memory", type=int, default=1024, metavar="MB")
    add("--driver", default="bulk", choices=machine.DRIVERS)
    add("--both", action="store_true", help="build ours whatever --driver is")
    add("--no-build", action="store_true", help="use what is in build/")
    add("--timeout", type=float, default=300, metavar="SECONDS")
    add("--append", action="append", default=[], help="a kernel argument")
    add("--qemu-arg", action="append", default=[], metavar="ARG")
    add("--file", action="append", default=[], type=Path, help="copy to /rig")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="selftests/vm/run")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, action: object, text: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=text, description=text)
        command.set_defaults(action=action)
        return command

    _boot_options(add("boot", _boot, "run a command or a shell in the VM"))
    _test_options(add("test", _test, "run the selftests in the VM"))
    add("matrix", _matrix, "build for and boot each kernel").add_argument("--kernel")
    command = add("module", _module, "build our driver for a VM kernel")
    command.add_argument("--kernel", default=kernels.DEFAULT)
    command.add_argument("options", nargs="*", metavar="NAME=VALUE", help="kbuild's")
    command = add("tools", _tools, "run a command in the tools root")
    command.add_argument("--kernel", help="set KDIR and STOCK for this one")
    command.add_argument("command", nargs=argparse.REMAINDER)
    add("kernel", _kernel, "fetch a kernel and print its paths").add_argument("series")
    add("qemu", _qemu, "build QEMU with the model and print its path")
    add("python", None, "run a Python script, or -m MODULE, that uses the rig")
    return parser


def _python(arguments: list[str]) -> int:
    """Run it in this process, so that it shares main()'s error handling."""
    if arguments[:1] == ["-m"] and arguments[1:]:
        sys.argv = arguments[1:]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    elif arguments and Path(arguments[0]).exists():
        sys.argv = arguments
        sys.path.insert(0, str(Path(arguments[0]).resolve().parent))
        runpy.run_path(arguments[0], run_name="__main__")
    else:
        raise RigError("python: give an existing script, or -m MODULE")
    return 0


def main() -> int:
    """Run the command that the arguments name; return the exit status."""
    # Unwind on a plain kill too, so that scratch files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if sys.argv[1:2] == ["python"]:
            return _python(sys.argv[2:])
        args = _parser().parse_args()
        return int(args.action(args))
    except RigError as error:
        cache.say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        cache.say("interrupted")
        return 130


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    # Wait for no thread that still runs a machine: that ends with us.
    os._exit(status)
