package ai.rondo.fuzz;

import static ai.rondo.fuzz.NodeSeeds.noise;
import static ai.rondo.fuzz.Verdict.attempt;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.graph.Model;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.npy.NpyCodec;
import ai.rondo.internal.onnx.TensorCodec;
import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.io.ModelFiles;
import ai.rondo.models.Conversions;
import ai.rondo.models.KerasImporter;
import ai.rondo.models.RecurrentStack;
import ai.rondo.models.StateDictImporter;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.zip.CRC32;

/**
 * A kind of file that Rondo reads.
 *
 * @param samples valid files
 * @param accepts reads a file and uses what it holds; false if it is refused, and an {@link
 *     AssertionError} on a fault
 */
record Format(List<byte[]> samples, Predicate<byte[]> accepts) {
  private static final Tensor TENSOR = Tensor.of(new int[] {1, -2, 3, 400, 5, 6}, 2, 3);
  private static final Tensor WORDS = Tensor.of(new String[] {"", "größe"}, 2);
  private static final Model NETWORK = Seeds.network(RecurrentStack.lstm(1));
  private static final Map<String, Tensor> FRAME =
      Map.of(NETWORK.graph().inputs().get(0).name(), noise(1, 2, 5));

  /** Returns a format, whose reader may keep a file in the given folder. */
  static Format named(String name, Path folder) {
    return switch (name) {
      case "onnx" -> onnx();
      case "npy" ->
          codec(
              List.of(
                  TENSOR,
                  noise(),
                  noise(3).cast(ElementType.FLOAT16),
                  TENSOR.cast(ElementType.UINT16),
                  WORDS),
              NpyCodec::decode,
              NpyCodec::encode);
      case "pb" ->
          codec(
              List.of(TENSOR, noise(3), noise(2).cast(ElementType.BFLOAT16), WORDS),
              TensorCodec::decode,
              TensorCodec::encode);
      case "sequence" ->
          codec(
              List.of(new TensorSequence(TENSOR.type(), List.of(TENSOR, TENSOR))),
              bytes -> {
                attempt(() -> TensorCodec.decodeOptional(bytes, new ValueType.Undeclared()));
                return TensorCodec.decodeSequence(bytes, TENSOR.type());
              },
              TensorCodec::encode);
      case "safetensors" -> safetensors(folder.resolve(name));
      case "torch" ->
          saved(folder, StateDictImporter.defaults()::read, "small.pt", "small_legacy.pt");
      case "npz" -> saved(folder, StateDictImporter.defaults()::read, "small.npz");
      case "keras" -> saved(folder, KerasImporter::read, "small.keras", "small.h5");
      case "snapshot" -> snapshot();
      case "checkpoint" -> checkpoint(folder.resolve(name));
      default -> throw new IllegalArgumentException("there is no format " + name);
    };
  }

  /** What is read must be written, read and written again to the same bytes. */
  private static <T> Format codec(
      List<T> values, Function<byte[], T> read, Function<T, byte[]> write) {
    return new Format(
        values.stream().map(write).toList(),
        bytes -> {
          Optional<byte[]> written = attempt(() -> read.apply(bytes)).map(write);
          if (written.isPresent()
              && !Arrays.equals(written.get(), write.apply(read.apply(written.get())))) {
            throw new AssertionError("the file changes when it is written a second time");
          }
          return written.isPresent();
        });
  }

  private static Format onnx() {
    List<Model> models = new ArrayList<>(Seeds.all().stream().map(Specimen::model).toList());
    models.add(Conversions.withPortableFunctions(Seeds.network(RecurrentStack.sru(2))));
    // Has a value in every kind of field, those that Rondo only carries along too.
    models.addAll(
        Collections.nCopies(
            models.size() / 2,
            ModelFiles.read(Format.class.getResourceAsStream("everything.onnx"))));
    Format files = codec(models, ModelFiles::read, ModelFiles::toBytes);
    // A sparse tensor becomes dense when it is read, so this sample is taken as it is.
    List<byte[]> samples = new ArrayList<>(files.samples);
    samples.addAll(
        Collections.nCopies(
            samples.size() / 10,
            FileBytes.read(
                Format.class.getResourceAsStream("sparse.onnx"), "sparse.onnx", 1 << 20)));
    return new Format(
        samples,
        bytes -> {
          attempt(() -> Session.open(bytes, Exercise.OPTIONS));
          return files.accepts.test(bytes);
        });
  }

  private static Format safetensors(Path file) {
    return new Format(
        List.of(
            stateDict(
                "weight_ih_l0=6,3 weight_hh_l0=6,2 bias_ih_l0=6 bias_hh_l0=6 weight_ih_l1=6,2"
                    + " weight_hh_l1=6,2 bias_ih_l1=6 bias_hh_l1=6"),
            stateDict(
                "rnn_lst.0.weight_v=3,8 rnn_lst.0.weight_g=3,1 rnn_lst.0.bias=4"
                    + " rnn_lst.0.scale_x=1")),
        bytes -> attempt(() -> StateDictImporter.defaults().read(write(file, bytes))).isPresent());
  }

  /**
   * The samples are what the other libraries saved; those that are not archives have no checksum.
   */
  private static Format saved(Path folder, Function<Path, ?> reader, String... samples) {
    return new Format(
        Arrays.stream(samples)
            .map(name -> FileBytes.read(Format.class.getResourceAsStream(name), name, 1 << 20))
            .toList(),
        bytes -> attempt(() -> reader.apply(write(folder.resolve("saved"), bytes))).isPresent());
  }

  private static byte[] stateDict(String shapes) {
    StringBuilder header = new StringBuilder("{\"__metadata__\":{\"epoch\":\"3\"}");
    int length = 0;
    for (String entry : shapes.split(" ", -1)) {
      String[] parts = entry.split("=", -1);
      int begin = length;
      length +=
          Arrays.stream(parts[1].split(",", -1))
              .mapToInt(Integer::parseInt)
              .reduce(2, Math::multiplyExact);
      header.append(
          String.format(
              Locale.ROOT,
              ",\"%s\":{\"dtype\":\"F16\",\"shape\":[%s],\"data_offsets\":[%d,%d]}",
              parts[0],
              parts[1],
              begin,
              length));
    }
    byte[] json = header.append('}').toString().getBytes(StandardCharsets.UTF_8);
    return ByteBuffer.allocate(Long.BYTES + json.length + length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(json.length)
        .put(json)
        .put(ElementBytes.encode(noise(length / 2).cast(ElementType.FLOAT16)))
        .array();
  }

  private static Format snapshot() {
    SessionStream stream = Session.open(NETWORK, Exercise.OPTIONS).stream();
    byte[] unused = stream.snapshot();
    stream.step(FRAME);
    return new Format(
        List.of(unused, stream.snapshot()),
        bytes ->
            attempt(
                    () -> {
                      stream.restore(sealed(bytes));
                      return stream.step(FRAME);
                    })
                .isPresent());
  }

  private static Format checkpoint(Path file) {
    Trainer trainer =
        Trainer.of(
            NETWORK,
            TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adamW(0.01, 0.1))
                .withAccumulation(2)
                .withCarriedState()
                .withSessionOptions(Exercise.OPTIONS));
    Tensor target = noise(1, 2, 2);
    trainer.step(FRAME, target);
    trainer.saveCheckpoint(file, Map.of("epoch", TENSOR));
    return new Format(
        List.of(FileBytes.read(file)),
        bytes ->
            attempt(
                    () -> {
                      trainer.restoreCheckpoint(write(file, sealed(bytes)));
                      return trainer.step(FRAME, target);
                    })
                .isPresent());
  }

  /** Ends a file with the right checksum, so that damage reaches the code behind that check. */
  private static byte[] sealed(byte[] bytes) {
    int end = bytes.length - Integer.BYTES;
    if (end < 0) {
      return bytes;
    }
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, end);
    return ByteBuffer.wrap(bytes.clone()).putInt(end, (int) crc.getValue()).array();
  }

  private static Path write(Path file, byte[] bytes) {
    try {
      return Files.write(file, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
