// Cuts a recording, or a film's sound, into parts that an endpoint takes. Nothing is decoded.
import * as media from 'mediabunny';
import type { SoundPart } from '../jobs';

/** OpenAI takes 25 MB, and some of its models 25 minutes. */
const MOST = { bytes: 20e6, seconds: 20 * 60 };

/** Gives nothing if the sound is of a kind that cannot be cut. */
export async function soundPartOf(bytes: Buffer, from: number): Promise<SoundPart | undefined> {
  const input = new media.Input({
    source: new media.BufferSource(bytes),
    formats: media.ALL_FORMATS,
  });
  const track = await input.getPrimaryAudioTrack().catch(() => null);
  const codec = await track?.getCodec();
  const format = [
    new media.WavOutputFormat(),
    new media.Mp3OutputFormat(),
    new media.FlacOutputFormat(),
    new media.WebMOutputFormat(),
    new media.Mp4OutputFormat(),
  ].find((each) => codec && each.getSupportedAudioCodecs().includes(codec));
  if (!track || !codec || !format) return undefined;

  const output = new media.Output({ format, target: new media.BufferTarget() });
  const sound = new media.EncodedAudioPacketSource(codec);
  output.addAudioTrack(sound);
  await output.start();
  const decoderConfig = (await track.getDecoderConfig())!;
  let [size, next]: [number, number?] = [0];
  for await (const packet of new media.EncodedPacketSink(track).packets()) {
    const timestamp = packet.timestamp - from;
    if (timestamp < 0) continue;
    if ((size += packet.byteLength) > MOST.bytes || timestamp > MOST.seconds) {
      next = packet.timestamp;
      break;
    }
    await sound.add(packet.clone({ timestamp }), { decoderConfig });
  }
  await output.finalize();
  return { bytes: Buffer.from(output.target.buffer!), next };
}
