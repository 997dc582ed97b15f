import os
import socket
import subprocess
import sys
from pathlib import Path


def test_shards_reassemble_to_the_whole_draw(tmp_path):
    loopback = next(name for _, name in socket.if_nameindex() if name in ("lo", "lo0"))
    environment = os.environ | {"GLOO_SOCKET_IFNAME": loopback, "OMP_NUM_THREADS": "1"}
    command = [sys.executable, Path(__file__).with_name("sharded_rank.py"), tmp_path / "store"]
    ranks = [subprocess.Popen([*command, str(rank)], env=environment) for rank in range(4)]
    try:
        assert [rank.wait(timeout=180) for rank in ranks] == [0] * 4
    finally:
        for rank in ranks:
            rank.kill()
