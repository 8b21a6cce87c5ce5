package ai.rondo.internal.file;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Optional;

/** Recognises the files that people mistake for a model or a tensor. */
public final class Lookalikes {
  private static final int HEAD_BYTES = 256;

  private Lookalikes() {}

  /** Says what bytes that failed to parse are instead, in words that follow the file's name. */
  public static Optional<String> describe(byte[] bytes) {
    String head =
        new String(bytes, 0, Math.min(bytes.length, HEAD_BYTES), StandardCharsets.ISO_8859_1);
    String text =
        (head.startsWith("\357\273\277") ? head.substring(3) : head)
            .strip()
            .toLowerCase(Locale.ROOT);
    String description = null;
    if (bytes.length == 0) {
      description = "is empty";
    } else if (text.startsWith("version https://git-lfs")) {
      description = "is a Git LFS pointer; fetch the file itself with `git lfs pull`";
    } else if (text.startsWith("<!doctype")
        || text.startsWith("<html")
        || text.startsWith("<?xml")) {
      description = "is a web page (HTML or XML); download the raw file instead";
    } else if (head.startsWith("PK\3\4")) {
      description =
          "is a zip archive; import one from PyTorch or NumPy with StateDictImporter.read, import"
              + " one from Keras with KerasImporter.read, and unpack any other";
    } else if (head.length() > 1 && bytes[0] == (byte) 0x80 && bytes[1] >= 2 && bytes[1] <= 5) {
      description =
          "is a Python pickle; StateDictImporter.read makes a model of one from torch.save, and of"
              + " no other";
    } else if (head.startsWith("\211HDF")) {
      description =
          "is an HDF5 file, such as a Keras model; KerasImporter.read makes an ONNX model of those";
    } else if (head.startsWith("TFL3", 4)) {
      description = "is a TensorFlow Lite model; export the model to ONNX first";
    } else if (head.startsWith("ORTM", 4)) {
      description = "is in onnxruntime's own .ort format; use the .onnx file that it was made from";
    } else if (head.startsWith("\37\213")) {
      description = "is compressed with gzip; unpack it first";
    } else if (head.startsWith("\0\0\0\0{", 4)) {
      description =
          "is a safetensors file, which holds only weights; StateDictImporter.read makes a model of"
              + " them";
    } else if (head.startsWith("RIFF") && head.startsWith("WAVE", 8)) {
      description = "is a WAV file; WavReader.open reads it in frames for a model";
    } else if (head.startsWith("\223NUMPY")) {
      description = "is a NumPy array";
    }
    return Optional.ofNullable(description);
  }
}
