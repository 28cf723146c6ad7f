#!/bin/sh
# Makes the icons for Windows and macOS from earprint.svg. It needs rsvg-convert and Pillow.
set -eu
cd "$(dirname "$0")"
rsvg-convert --width 1024 earprint.svg | python3 -c '
import sys
from PIL import Image
icon = Image.open(sys.stdin.buffer)
icon.save("earprint.ico", sizes=[(size, size) for size in (16, 32, 48, 256)])
icon.save("earprint.icns")'
