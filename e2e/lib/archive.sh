# shellcheck shell=bash

# write_archive ROOT TAG CONFIG_JSON: prints an image archive whose one layer is the directory ROOT.
write_archive() {
  local parts
  parts=$(mktemp -d)
  tar -C "$1" --owner=0 --group=0 -cf "$parts/layer.tar" .
  printf '{"architecture":"%s","os":"linux","config":%s,"history":[{}],"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
    "$(dpkg --print-architecture)" "$3" "$(sha256sum <"$parts/layer.tar" | cut -d' ' -f1)" >"$parts/config.json"
  printf '[{"Config":"config.json","RepoTags":["%s"],"Layers":["layer.tar"]}]' "$2" >"$parts/manifest.json"
  tar -C "$parts" -c manifest.json config.json layer.tar
  rm -r "$parts"
}

# add_busybox ROOT: a shell and the usual small programs.
add_busybox() {
  local applet
  mkdir -p "$1/bin"
  cp /bin/busybox "$1/bin/"
  for applet in $(busybox --list | grep -vx busybox); do ln -s busybox "$1/bin/$applet"; done
}
