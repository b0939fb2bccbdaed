# SPDX-License-Identifier: GPL-2.0
"""`make soak`: one long walk in the VM, shown step by step."""

import argparse
import random
import sys

from rig import build, cache, kernels, ktap, machine, suite
from rig.errors import RigError

# Far more than a step takes; the guest notices most hangs by itself.
STEP_SECONDS = 5
BOOT_SECONDS = 600
MEMORY_MB = 1536


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make soak")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--ring", type=int, default=0)
    parser.add_argument("--kernel", default=kernels.DEFAULT)
    parser.add_argument("--dma", default="strict")
    parser.add_argument("--cpus", type=int, default=2)
    machine.add_nic_option(parser)
    args = parser.parse_args()
    kernels.check(args.kernel)
    machine.check(args.dma, args.cpus)
    if args.cpus < 2:
        raise RigError("the soak needs at least 2 CPUs")
    if not 0 <= args.seed < 2**32:
        raise RigError(f"a seed is from 0 to {2**32 - 1}, not {args.seed}")
    if args.steps < 1:
        raise RigError(f"a walk has at least 1 step, not {args.steps}")
    if args.ring and not 64 <= args.ring <= 4096:
        raise RigError(f"a ring has 64 to 4096 descriptors, not {args.ring}")
    return args


def main() -> int:
    """Take the walk that the arguments describe; return the exit status."""
    args = _arguments()
    entries = [f"soak seed={args.seed} steps={args.steps} ring={args.ring}"]
    if args.kernel == "debug":
        entries.append("leak_check")
    programs = build.selftests()
    kernel = kernels.get(args.kernel)
    module = build.module(kernel)
    with cache.claim(cache.BUILD / "soak") as out:
        cache.say(f"booting {kernel.release}; the logs are in {out}")
        spec = machine.Machine(
            kernel=kernel,
            out=out,
            command=suite.script(entries),
            dma=args.dma,
            cpus=args.cpus,
            nic=args.nic,
            memory_mb=MEMORY_MB,
            module=module,
            files={"selftests": programs},
            timeout=BOOT_SECONDS + STEP_SECONDS * args.steps,
        )
        report = suite.collect(entries, machine.run(spec, echo=True))
    passed = all(case.outcome == "passed" for case in report.cases)
    if not passed:
        settings = " ".join(f"{k.upper()}={v}" for k, v in vars(args).items())
        print(f"{report.detail}\nTo replay: make soak {settings}")
    print(ktap.summary(report.cases))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
