"""One module per engine: a peer library, tensorops, or the memory floor.

Each has VERSIONS. A peer also has `generate_candidates`, which yields its implementations of a
graph, and may have `set_thread_count`, which the worker calls first.
"""
