#!/bin/sh
# Remakes docs/images/scenes.jpg, the contact sheet in docs/scenes.md. Run it from the root of the
# repository. It needs ImageMagick's montage, and starshell in $STARSHELL or on the PATH.
set -eu

starshell=${STARSHELL:-starshell}
tiles=$(mktemp -d)
trap 'rm -rf "$tiles"' EXIT
trap 'exit 1' HUP INT TERM

# Each row is a scene, a time and a density. The largest are thinned, which keeps their look.
set --
while read -r name time density; do
    "$starshell" render "scenes/$name.toml" --backend cpu --time "$time" --density "$density" \
        --size 640x360 -o "$tiles/$name.png" </dev/null
    set -- "$@" -label "$name" "$tiles/$name.png"
done <<ROWS
fireworks 10 0.2
finale 15.7 0.1
catalogue 28.1 1
galaxy 3 0.5
campfire 1 1
rain 1 1
confetti 2 1
trails 1.3 1
debris 0.75 1
dissolve 3 1
perspective 3 1
box 6 1
fountain 6 2
wells 12 1
edges-remove 4.25 1
edges-recycle 5 1
edges-wrap 4 1
edges-bounce 4 1
friction 3.1 1
ship 1.1 1
kinematics 3.2 1
sprite 0.6 1
ROWS

mkdir -p docs/images
montage -background '#202228' -fill '#e8eaf0' -pointsize 20 "$@" -tile 4x -geometry 416x234+6+6 \
    -strip -sampling-factor 4:4:4 -quality 85 docs/images/scenes.jpg

bytes=$(wc -c <docs/images/scenes.jpg)
if [ "$bytes" -ge 500000 ]; then
    echo "docs/images/scenes.jpg has $bytes bytes; keep it under 500000" >&2
    exit 1
fi
