# The example's C program, on two small models that stand in for Whisper.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# RUN: latebind-compile %S/Inputs/encoder.mlir -o libencoder.a
# RUN: latebind-compile %S/Inputs/decoder.mlir -o libdecoder.a
# RUN: %cc %root/examples/whisper/transcribe.c -I. libencoder.a libdecoder.a -lm -o transcribe
# RUN: ./transcribe vocabulary.bin 16000.wav | FileCheck %s --match-full-lines
# RUN: not ./transcribe vocabulary.bin 8000.wav 2>&1 | FileCheck %s --check-prefix=SLOW
#
# CHECK: <1234><77>
# SLOW: the sound must be mono, with 16 bits at 16 kHz
import wave
from pathlib import Path

words = (f"<{token}>".encode() for token in range(50257))
Path("vocabulary.bin").write_bytes(b"".join(bytes([len(word)]) + word for word in words))

for rate in 8000, 16000:
    with wave.open(f"{rate}.wav", "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        for sample, seconds in (1234, 30), (77, 1):
            sound.writeframes(sample.to_bytes(2, "little") * seconds * rate)
