package ai.rondo.fuzz;

import static ai.rondo.fuzz.Format.noise;
import static ai.rondo.fuzz.Format.write;
import static ai.rondo.fuzz.Verdict.attempt;

import ai.rondo.internal.tensor.ElementBytes;
import ai.rondo.models.KerasImporter;
import ai.rondo.models.StateDictImporter;
import ai.rondo.tensor.ElementType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** The files that weights are imported from. */
enum WeightFormat implements Format.Source {
  SAFETENSORS,
  TORCH,
  NPZ,
  KERAS;

  @Override
  public Format in(Path folder) {
    return switch (this) {
      case SAFETENSORS -> safetensors(folder.resolve("safetensors"));
      case TORCH ->
          saved(folder, StateDictImporter.defaults()::read, "small.pt", "small_legacy.pt");
      case NPZ -> saved(folder, StateDictImporter.defaults()::read, "small.npz");
      case KERAS -> saved(folder, KerasImporter::read, "small.keras", "small.h5");
    };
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
        Arrays.stream(samples).map(Format::resource).toList(),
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
}
