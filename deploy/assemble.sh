#!/bin/sh
# Puts what the image holds into $1/node_modules: the built package, and its dependencies as the lock file has them.
set -eu
mkdir -p "$1"
cp package.json package-lock.json "$1"
# The clouds' SDKs are optional peers, which are hard to add to an image.
for sdk in @aws-sdk/credential-provider-node @azure/identity @smithy/core @smithy/signature-v4; do
  (cd "$1" && npm pkg set "dependencies.$sdk=$(npm pkg get "devDependencies.$sdk" | tr -d '"')" &&
    npm pkg delete "devDependencies.$sdk" "peerDependencies.$sdk" "peerDependenciesMeta.$sdk")
done
(cd "$1" && npm install --package-lock-only --ignore-scripts --no-audit --no-fund)
(cd "$1" && npm ci --omit=dev --omit=peer --ignore-scripts --no-audit --no-fund && rm package.json package-lock.json)
mkdir "$1/node_modules/pawl"
cp -R package.json LICENSE dist "$1/node_modules/pawl"
chmod +x "$1/node_modules/pawl/dist/cli/main.js"
