#!/bin/bash
# Parity holds when OpenMP grants fewer threads than a program was planned for.
OMP_THREAD_LIMIT=1 exec "$BUILD_DIR/tests/engine/parity.test"
