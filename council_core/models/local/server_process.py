"""The child process behind `serving`.

It reads one line of settings, prints its address once the model is loaded, and lives until its
input closes, so it cannot outlast a parent that was killed.
"""

import json
import os
import sys

import xllamacpp  # type: ignore[import-untyped]

REQUESTS_AT_ONCE = 3


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [settings["api_key"]]
    params.ui = False
    params.offline = True
    params.verbosity = 1
    params.warmup = False
    params.n_parallel = REQUESTS_AT_ONCE
    params.n_ctx = REQUESTS_AT_ONCE * settings["context_window"]
    if threads := settings["threads"]:
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    params.sampling.temp = settings["temperature"]
    params.chat_template = settings["chat_template"]
    if grammar := settings["grammar"]:
        params.sampling.grammar = xllamacpp.CommonGrammar(
            xllamacpp.common_grammar_type.COMMON_GRAMMAR_TYPE_USER, grammar
        )

    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)  # the server's destructor would wait for replies that nobody is reading


if __name__ == "__main__":
    main()
