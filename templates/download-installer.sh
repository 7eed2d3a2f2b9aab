if command -v curl >/dev/null; then
  curl -fsSL --retry 3 -o "$installer" "$url"
elif command -v wget >/dev/null; then
  wget -O "$installer" "$url"
else
  echo 'Neither curl nor wget is installed. Install one, or give the spec a folder of artifacts.' >&2
  exit 1
fi
