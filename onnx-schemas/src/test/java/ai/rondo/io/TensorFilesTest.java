package ai.rondo.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.ValueType;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TensorFilesTest {
  private final Path folder;

  TensorFilesTest(@TempDir Path folder) {
    this.folder = folder;
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeSurvivesBothFormats(ElementType type) {
    Tensor values = Tensor.of(new double[] {0, 1, -2.5, 200, 1e10, Double.NaN}, 2, 3).cast(type);
    for (Tensor tensor :
        List.of(values, Tensor.zeros(type), Tensor.zeros(type, 0), Tensor.zeros(type, 2, 0, 3))) {
      for (String name : List.of("t.npy", "t.PB")) {
        TensorFiles.write(tensor, folder.resolve(name));
        boolean widened = type == ElementType.BFLOAT16 && name.endsWith(".npy");
        assertThat(TensorFiles.read(folder.resolve(name)))
            .isEqualTo(widened ? tensor.cast(ElementType.FLOAT) : tensor);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "<U2, e900000000f601006100000000000000",
    ">U2, 000000e90001f6000000006100000000",
    "|S6, c3a9f09f9880610000000000"
  })
  void readsText(String descr, String hex) throws IOException {
    assertThat(TensorFiles.read(npy(1, descr, "False", "2,", hex)).toStringArray())
        .containsExactly("é😀", "a");
  }

  @Test
  void refusesTextThatWouldChange() throws IOException {
    Path damaged = npy(1, "|S1", "False", "", "ff");
    assertThatThrownBy(() -> TensorFiles.read(damaged))
        .hasMessageContaining("element 0 is not text");
    assertThatThrownBy(
            () -> TensorFiles.write(Tensor.of(new String[] {"a\0"}), folder.resolve("t.npy")))
        .hasMessageContaining("zero character");
  }

  @Test
  void writesTheBytesThatNumpyDoes() throws IOException {
    TensorFiles.write(Tensor.of(new float[] {0, 1}, 2), folder.resolve("t.npy"));
    assertThat(Files.readString(folder.resolve("t.npy"), StandardCharsets.ISO_8859_1))
        .isEqualTo(
            "\223NUMPY\1\0v\0{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }"
                + " ".repeat(60)
                + "\n\0\0\0\0\0\0\200?");
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          1, >f4, c0000000,         FLOAT,   -2
          2, >f8, 3ff8000000000000, DOUBLE,  1.5
          3, <f2, 00bc,             FLOAT16, -1
          1, |b1, 02,               BOOL,    1
          1, |u1, ff,               UINT8,   255
          1, |i1, ff,               INT8,    -1
          1, >i2, fffe,             INT16,   -2
          1, <u2, feff,             UINT16,  65534
          1, >i4, fffffffd,         INT32,   -3
          1, <u4, ffffffff,         INT64,   4294967295
          1, >u8, 0000000100000000, INT64,   4294967296
          """)
  void readsEveryVersionDtypeAndByteOrder(
      int version, String descr, String hex, ElementType type, double value) throws IOException {
    assertThat(TensorFiles.read(npy(version, descr, "False", "", hex)))
        .isEqualTo(Tensor.of(new double[] {value}).cast(type));
  }

  @Test
  void readsFortranOrder() throws IOException {
    Tensor tensor =
        TensorFiles.read(npy(1, "|u1", "True", "2L, 3L, 2L", "00060208040a01070309050b"));
    assertThat(tensor.shape()).containsExactly(2, 3, 2);
    assertThat(tensor.toIntArray()).isEqualTo(IntStream.range(0, 12).toArray());
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          4, <f4, False, 1,          00000000,         version 4
          1, |O,  False, 1,          00,               dtype '|O'
          1, <c8, False, 1,          00,               dtype '<c8'
          1, <f4, Maybe, 1,          00000000,         fortran_order
          1, <f4, False, 2000000000, 00000000,         truncated
          1, <f4, False, 0,          00000000,         needs 0 bytes
          1, <f4, False, -1,         00000000,         negative
          1, <f4, False, n,          00000000,         expected integers
          1, <u8, False, 1,          ffffffffffffffff, 18446744073709551615
          """)
  void refusesBadArrays(
      int version, String descr, String order, String shape, String hex, String message)
      throws IOException {
    Path file = npy(version, descr, order, shape, hex);
    assertThatThrownBy(() -> TensorFiles.read(file))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContainingAll("a.npy", message);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          FLOAT,   float_data,  -1.5,  -1.5
          DOUBLE,  double_data, 0.1,   0.1
          FLOAT16, int32_data,  48128, -1
          INT8,    int32_data,  -128,  -128
          UINT8,   int32_data,  255,   255
          INT32,   int32_data,  -7,    -7
          INT64,   int64_data,  -300,  -300
          BOOL,    int32_data,  1,     1
          """)
  void readsTypedFieldsPackedOrNot(ElementType type, String field, String stored, double value)
      throws IOException {
    String text =
        "dims: [1, 2] data_type: " + type.onnxCode() + " " + field + ": [" + stored + ", 0]";
    for (byte[] bytes :
        List.of(
            ReferenceCodec.bytes("TensorProto", text),
            ReferenceCodec.bytesWithOppositePacking("TensorProto", text))) {
      assertThat(TensorFiles.read(Files.write(folder.resolve("t.pb"), bytes)))
          .isEqualTo(Tensor.of(new double[] {value, 0}, 1, 2).cast(type));
    }
  }

  @Test
  void sequencesAreProtobufOnly() throws IOException {
    Path file = folder.resolve("s.pb");
    ValueType declared = new ValueType.OfSequence(new ValueType.OfTensor(ElementType.INT8, null));
    TensorSequence empty = new TensorSequence(ElementType.INT8, List.of());
    for (TensorSequence sequence :
        List.of(
            empty, new TensorSequence(ElementType.INT8, List.of(Tensor.zeros(ElementType.INT8))))) {
      TensorFiles.write(sequence, file);
      assertThat(TensorFiles.read(file, declared)).isEqualTo(sequence);
    }
    assertThat(ReferenceCodec.decode("SequenceProto", Files.readAllBytes(file)))
        .isEqualTo(
            ReferenceCodec.message(
                "SequenceProto", "elem_type: 1 tensor_values { data_type: 3 raw_data: '\\000' }"));
    assertThatThrownBy(() -> TensorFiles.write(empty, folder.resolve("s.npy")))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining(".pb");
  }

  @Test
  void namesAnUnsupportedElementType() throws IOException {
    Path file =
        Files.write(
            folder.resolve("t.pb"),
            ReferenceCodec.bytes("TensorProto", "data_type: 12 uint64_data: 1"));
    assertThatThrownBy(() -> TensorFiles.read(file))
        .isInstanceOf(UnsupportedModelException.class)
        .hasMessageContaining("uint32");
  }

  private Path npy(int version, String descr, String order, String shape, String hex)
      throws IOException {
    String header =
        "{'shape': ("
            + shape
            + "), \"descr\": \""
            + descr
            + "\", 'fortran_order': "
            + order
            + "}\n";
    String text =
        "\223NUMPY"
            + (char) version
            + "\0"
            + (char) header.length()
            + (version == 1 ? "\0" : "\0\0\0")
            + header
            + new String(HexFormat.of().parseHex(hex), StandardCharsets.ISO_8859_1);
    return Files.writeString(folder.resolve("a.npy"), text, StandardCharsets.ISO_8859_1);
  }

  @Test
  void anOverlongIntegerIsDamage(@TempDir Path temporary) throws IOException {
    // One int32, whose varint goes on for twelve bytes.
    byte[] bytes = HexFormat.of().parseHex("080110062a0c" + "99".repeat(11) + "01");
    Path file = Files.write(temporary.resolve("overlong.pb"), bytes);
    assertThatThrownBy(() -> TensorFiles.read(file))
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("more than 10 bytes");
  }
}
