#!/bin/sh
# Installs Skillbot with its libraries in the folder $1. Run it in a copy of the repository or of the package.
set -eu
mkdir -p "$1"
if [ -f package-lock.json ]; then
  npm ci
  tar -xzf "$(npm pack --silent | tail -n 1)" -C "$1" --strip-components 1
  npm prune --omit=dev --ignore-scripts
  mv node_modules "$1"
else
  # The package is built already, and has neither the source nor a lock file.
  cp -R . "$1"
  cd "$1"
  npm pkg delete scripts devDependencies
  npm install --no-audit --no-fund
fi
chmod +x "$1/dist/cli/main.js"
