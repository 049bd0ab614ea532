"""transcribe.py PACKAGES MODEL MOST_SECONDS < RECORDING

Prints the recording's speech as JSON, in the shape of OpenAI's verbose_json, or a refusal.
"""

import io
import json
import os
import sys
import threading
import time

packages, model_folder, most_seconds = sys.argv[1:]
sys.path.insert(0, packages)

import av
import numpy as np

RATE = 16_000
# Whisper's input for a whole hour would take gigabytes, so it gets the sound in parts.
PART = 600 * RATE
# FFmpeg also knows playlists, which would make it open other files and addresses.
FORMATS = "mov,mp3,aac,ogg,wav,matroska,flac,aiff,amr"


def end_with_server(server=os.getppid()):
    while os.getppid() == server:
        time.sleep(1)
    os._exit(1)


def refuse(code, message):
    print(json.dumps({"refusal": {"code": code, "message": message}}))
    sys.exit()


def check_length(seconds):
    if seconds > int(most_seconds):
        hours = int(most_seconds) / 3600
        refuse("too-large", f"This recording is over {hours:g} hours long. Split it first.")


def quietest_cut(samples):
    """A place in the last twenty seconds where no word is likely to be cut."""
    step = RATE // 5
    tail = samples[-100 * step :].reshape(100, step)
    return len(samples) - (100 - int(np.abs(tail).mean(axis=1).argmin())) * step + step // 2


def parts_of(container, notes):
    resampler = av.AudioResampler(format="flt", layout="mono", rate=RATE)
    pieces, count = [], 0
    try:
        for frame in container.decode(audio=0):
            for piece in resampler.resample(frame):
                pieces.append(piece.to_ndarray()[0])
                count += piece.samples
            if count >= PART:
                samples = np.concatenate(pieces)
                cut = quietest_cut(samples)
                yield samples[:cut]
                pieces, count = [samples[cut:]], len(samples) - cut
    except (av.FFmpegError, ValueError):
        notes.append("The recording is damaged from here on, and the rest is left out")
    if pieces:
        yield np.concatenate(pieces)


def transcribe(container):
    from faster_whisper import WhisperModel

    model = WhisperModel(model_folder, device="cpu", cpu_threads=min(8, os.cpu_count() or 1))
    duration, language, segments, notes = 0, None, [], []
    for samples in parts_of(container, notes):
        check_length(duration)
        # Whisper invents words for silence, and repeats itself when it is fed its own text.
        found, about = model.transcribe(samples, vad_filter=True, condition_on_previous_text=False)
        segments += [{"start": duration + each.start, "text": each.text} for each in found]
        language = language or (about.language if segments else None)
        duration += len(samples) / RATE
    if duration == 0:
        refuse("unreadable", "This recording is damaged: it has no sound that can be decoded")
    if any(not each.disposition & each.disposition.attached_pic for each in container.streams.video):
        notes.append("This is a video, whose picture is left out")
    return {"duration": duration, "language": language, "segments": segments, "notes": notes}


threading.Thread(target=end_with_server, daemon=True).start()
sound = io.BytesIO(sys.stdin.buffer.read())
try:
    recording = av.open(
        sound, container_options={"format_whitelist": FORMATS}, metadata_errors="ignore"
    )
except (av.FFmpegError, OSError):
    refuse("unreadable", "This recording is damaged or cut off, and cannot be read")
if not recording.streams.audio:
    refuse("unreadable", "This file has no sound track")
check_length((recording.duration or 0) / av.time_base)
print(json.dumps(transcribe(recording)))
