#!/bin/sh
# Puts what the image holds into $1/node_modules: the built package, and its dependencies as the lock file has them.
set -eu
mkdir -p "$1"
cp package.json package-lock.json "$1"
(cd "$1" && npm ci --omit=dev --omit=peer --ignore-scripts --no-audit --no-fund && rm package.json package-lock.json)
mkdir "$1/node_modules/pawl"
cp -R package.json LICENSE dist "$1/node_modules/pawl"
chmod +x "$1/node_modules/pawl/dist/cli/main.js"
