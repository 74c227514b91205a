"""Latency, load and memory of `hedona serve`, which it starts on a free loopback port.

python benchmarks/service.py MODEL DATA/markets/king-county/test.csv
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl
import psutil

WARM_UP = 200
TIMED = 500
ROUNDS = 5


def send(port: int, bodies: list[bytes], path: str = "/v1/value") -> tuple[list[float], list[dict | None]]:
    """One client on one connection: milliseconds and answers, with None for an error."""
    connection, times, answers = HTTPConnection("127.0.0.1", port, timeout=60), [], []
    for body in bodies:
        start = time.perf_counter()
        try:
            connection.request("POST", path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            content = response.read()
        except (OSError, HTTPException):
            connection.close()
            response = None
        times.append(1000 * (time.perf_counter() - start))
        answers.append(json.loads(content) if response and response.status == 200 else None)
    connection.close()
    return times, answers


def summary(times: list[float]) -> str:
    return f"median {statistics.median(times):.1f} ms, 99th percentile {statistics.quantiles(times, n=100)[-1]:.1f} ms"


def order(homes: list[dict]) -> bytes:
    return json.dumps({"homes": homes}).encode()


def measure(server: psutil.Process, port: int, homes: list[dict], requests: int, clients: int) -> int:
    """Print the figures, and return the number of answers that failed or that differ from the batch's."""
    [elapsed], [batch] = send(port, [order(homes)])
    print(f"{len(homes):,} homes in one request: {elapsed:.0f} ms")
    bodies, expected = [order([home]) for home in homes], [{"values": [row]} for row in batch["values"]]
    send(port, bodies[:WARM_UP])
    print(f"One home, one client: {summary(send(port, bodies[-TIMED:])[0])}")
    print(f"One home explained: {summary(send(port, bodies[:30], '/v1/explain')[0])}")

    times, errors, differing, memory = [], 0, 0, [server.memory_info().rss]
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        for part in range(ROUNDS):
            numbers = [n % len(homes) for n in range(part * requests // ROUNDS, (part + 1) * requests // ROUNDS)]
            shares = [numbers[client::clients] for client in range(clients)]
            results = pool.map(lambda share: send(port, [bodies[n] for n in share]), shares)
            for share, (taken, answers) in zip(shares, results, strict=True):
                times += taken
                errors += answers.count(None)
                differing += sum(found not in (None, expected[n]) for n, found in zip(share, answers, strict=True))
            memory.append(server.memory_info().rss)
    rate = len(times) / (time.perf_counter() - start)
    print(f"{len(times):,} requests from {clients} clients: {rate:.0f} a second, {summary(times)}")
    print(f"Errors: {errors}. Answers that differ from the batch's: {differing}.")
    print("Resident memory before and after each fifth, MB:", *(f"{size / 2**20:.0f}" for size in memory))
    return errors + differing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("homes", type=Path, help="a CSV file")
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=32)
    arguments = parser.parse_args()
    homes = pl.read_csv(arguments.homes, infer_schema_length=None, n_rows=10_000).to_dicts()
    command = [sys.executable, "-m", "hedona", "serve", arguments.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr:
                if line.startswith("Serving at"):
                    break
                print(line, end="", file=sys.stderr)
            else:
                sys.exit("The service did not start.")
            port = urlsplit(line.split()[2]).port
            faults = measure(psutil.Process(server.pid), port, homes, arguments.requests, arguments.clients)
        finally:
            server.terminate()
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
