"""Checks many random programs, and prints a small reproducer for each that fails."""

import argparse
import os
import sys

from .check import BATCH, find_failures

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="random_programs", description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--gradients", action="store_true", help="check their gradients instead")
    parser.add_argument("--host", default="", help="where to run them, by its name in hosts.py")
    args = parser.parse_args()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    failed, end = 0, args.first + args.count
    for first in range(args.first, end, BATCH):
        seeds = range(first, min(first + BATCH, end))
        for reproducer in find_failures(seeds, args.host, args.gradients):
            failed += 1
            print(reproducer)
        print(f"{seeds.stop - args.first} programs, {failed} failed", flush=True)
    sys.exit(failed > 0)
