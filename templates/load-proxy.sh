if [ -r '{{proxyFile}}' ]; then
  set -a
  # shellcheck source=/dev/null
  . '{{proxyFile}}'
  set +a
fi
