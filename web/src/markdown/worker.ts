// Parses Markdown away from the thread that takes the typing.
import { chunksOf, type Request } from "./chunks";

self.onmessage = ({ data, ports }: MessageEvent<Request>) => ports[0]!.postMessage(chunksOf(data));
