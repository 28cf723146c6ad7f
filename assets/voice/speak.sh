#!/usr/bin/env bash
# Makes the spoken cues of a measurement, with Debian's flite and vorbis-tools.
set -euo pipefail
cd "$(dirname "$0")"
speech="$(mktemp)"
trap 'rm "$speech"' EXIT

say() {
    flite -voice rms -t "$2" -o "$speech"
    oggenc --quiet --quality 0 --serial 1 --output "$1.ogg" "$speech"
}

say welcome "Put the microphones in your ears, and start recording. Set the volume so that this voice is as loud as someone talking to you. There are sixteen poses."
say levels "Point your left ear at the loudspeaker, for a level check."
say hold "Hold still."
say again "Once more."
say done "That is all. You can take the microphones out."
say stopped "The measurement has stopped. Please look at the screen."

# In the order of core/src/take/pose.rs.
say 01 "One. Face the loudspeaker."
say 02 "Two. Turn forty degrees to the right of it."
say 03 "Three. Turn forty degrees to the left of it."
say 04 "Four. Point your left ear at it."
say 05 "Five. Point your right ear at it."
say 06 "Six. Turn your back on it, then forty degrees to the left."
say 07 "Seven. Turn your back on it, then forty degrees to the right."
say 08 "Eight. Turn your back on it."
say 09 "Nine. Face it, and look down forty degrees."
say 10 "Ten. Face it, and look down twenty degrees."
say 11 "Eleven. Face it, and look up thirty degrees."
say 12 "Twelve. Turn your back on it, and look up forty degrees."
say 13 "Thirteen. Keep your back to it, and look up twenty degrees."
say 14 "Fourteen. Keep your back to it, and look down thirty degrees."
say 15 "Fifteen. Left ear to it. Tilt your head forty degrees towards it."
say 16 "Sixteen. Right ear to it. Tilt your head forty degrees towards it."
