"""A CUDA program from nvcc's defaults, with a static runtime, runs under mpirun."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

MPI = Path(sys.prefix)
SOURCE = Path(__file__).with_name("heat.cu")
# The ranks talk through shared memory, and to mpirun through the loopback interface.
LOCAL_OPTIONS = ["-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"]
LOCAL_VARIABLES = {"UCX_TLS": "self,sm", "FI_PROVIDER": "shm"}


class Mpi(unittest.TestCase):
    def test_two_ranks(self) -> None:
        program = Path(self.enterContext(tempfile.TemporaryDirectory())) / "heat"
        link = [f"-L{MPI}/lib", "-l:libmpi.so.12"]
        subprocess.run(
            ["nvcc", SOURCE, f"-I{MPI}/include", *link, "-o", program],
            # Unlike -Xlinker, this takes a path with spaces.
            env=os.environ | {"LD_RUN_PATH": f"{MPI}/lib"},
            check=True,
        )
        output = subprocess.check_output(
            [MPI / "bin/mpirun", *LOCAL_OPTIONS, "-n", "2", program],
            env=os.environ | LOCAL_VARIABLES,
            text=True,
        )
        self.assertEqual(output, "2 of 2 ranks are right\n")


unittest.main()
