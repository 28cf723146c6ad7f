"""Makes the guide's spoken cues from cues.toml, and checks that a speech recogniser understands them.

    pip install piper-tts transformers torch num2words scipy soundfile
    python speak.py make [CUE ...]
    python speak.py check ROOM.wav [CUE ...]

ROOM.wav is the response of two ears to a loudspeaker behind them. Both models come from Hugging Face.
The voice never says a text twice alike, so check whatever you make.
"""

import argparse
import re
import sys
import tomllib
from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from scipy import signal

FOLDER = Path(__file__).parent
CUES = tomllib.loads((FOLDER / "cues.toml").read_text())
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RECOGNISER = "openai/whisper-base"
# Of the clips, as core/src/measure/voice.rs reads them, and of the recogniser.
RATE = 16_000
PAUSE_SECONDS = 0.25


def make(names):
    from piper import PiperVoice, SynthesisConfig

    model, settings = (hf_hub_download("rhasspy/piper-voices", VOICE + end) for end in ("", ".json"))
    voice = PiperVoice.load(model, settings)
    # Slower and steadier than it would speak by itself.
    manner = SynthesisConfig(length_scale=1.1, noise_scale=0.4, noise_w_scale=0.4)
    pause = np.zeros(int(PAUSE_SECONDS * voice.config.sample_rate))
    for name in names:
        sentences = [sentence.audio_float_array for sentence in voice.synthesize(CUES[name], manner)]
        speech = np.concatenate([part for sentence in sentences for part in (sentence, pause)])
        speech = signal.resample_poly(speech, RATE, voice.config.sample_rate)
        soundfile.write(FOLDER / f"{name}.ogg", 0.8 * speech, RATE, compression_level=0.9)


def letters(text):
    """What a text says, whatever its punctuation and spacing, and however it writes numbers."""
    from num2words import num2words

    text = re.sub(r"\d+", lambda number: num2words(number[0]), text.replace("°", "degrees"))
    return re.sub("[^a-z]", "", text.lower())


def check(room_file, names):
    from transformers import pipeline

    recognise = pipeline("automatic-speech-recognition", RECOGNISER)
    ears, room_rate = soundfile.read(room_file)
    left_ear = signal.resample_poly(ears[:, 0], RATE, room_rate)
    misheard = 0
    for name in names:
        dry, _ = soundfile.read(FOLDER / f"{name}.ogg")
        for place, speech in ("dry", dry), ("in the room", signal.fftconvolve(dry, left_ear)):
            speech = (0.5 * speech / np.abs(speech).max()).astype("float32")
            heard = recognise(speech, generate_kwargs={"language": "en", "num_beams": 1})["text"]
            if letters(heard) != letters(CUES[name]):
                misheard += 1
                print(f"{name}, {place}:{heard}", flush=True)
    print(f"{2 * len(names) - misheard} of {2 * len(names)} were heard word for word")
    return misheard == 0


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
commands = parser.add_subparsers(dest="command", required=True)
commands.add_parser("make").add_argument("cues", nargs="*", default=list(CUES))
checking = commands.add_parser("check")
checking.add_argument("room")
checking.add_argument("cues", nargs="*", default=list(CUES))
options = parser.parse_args()
if options.command == "make":
    make(options.cues)
elif not check(options.room, options.cues):
    sys.exit(1)
