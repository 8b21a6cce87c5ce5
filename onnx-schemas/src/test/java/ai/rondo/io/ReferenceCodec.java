package ai.rondo.io;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Protobuf's own codec over {@code onnx.proto}: an independent source and judge of bytes. */
final class ReferenceCodec {
  private static final Pattern MESSAGE = Pattern.compile("message (\\w+) \\{([^}]*)}");
  private static final Pattern FIELD =
      Pattern.compile("(\\w+) (\\w+) (\\w+) = (\\d+)( \\[packed)?");
  private static final FileDescriptor USUAL = descriptors(false);
  private static final FileDescriptor OPPOSITE_PACKING = descriptors(true);

  private ReferenceCodec() {}

  /** Parses protobuf's text format. */
  static DynamicMessage message(String type, String text) {
    return parse(USUAL, type, text);
  }

  static byte[] bytes(String type, String text) {
    return message(type, text).toByteArray();
  }

  /** Encodes with each list of numbers packed if ONNX does not pack it, and the other way round. */
  static byte[] bytesWithOppositePacking(String type, String text) {
    return parse(OPPOSITE_PACKING, type, text).toByteArray();
  }

  /** Encodes a model around the text of a graph. */
  static byte[] model(String graph) {
    return bytes(
        "ModelProto", "ir_version: 10 opset_import { version: 17 } graph { " + graph + " }");
  }

  static DynamicMessage decode(String type, byte[] bytes) throws IOException {
    return DynamicMessage.parseFrom(USUAL.findMessageTypeByName(type), bytes);
  }

  static String resource(String name) {
    try (InputStream in = Objects.requireNonNull(ReferenceCodec.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static DynamicMessage parse(FileDescriptor file, String type, String text) {
    DynamicMessage.Builder builder = DynamicMessage.newBuilder(file.findMessageTypeByName(type));
    try {
      TextFormat.merge(text, builder);
    } catch (TextFormat.ParseException e) {
      throw new IllegalArgumentException(e);
    }
    return builder.build();
  }

  private static FileDescriptor descriptors(boolean oppositePacking) {
    FileDescriptorProto.Builder file = FileDescriptorProto.newBuilder().setName("onnx.proto");
    for (Matcher message = MESSAGE.matcher(resource("onnx.proto")); message.find(); ) {
      DescriptorProto.Builder type = file.addMessageTypeBuilder().setName(message.group(1));
      for (Matcher line = FIELD.matcher(message.group(2)); line.find(); ) {
        boolean repeated = line.group(1).equals("repeated");
        FieldDescriptorProto.Builder field =
            type.addFieldBuilder()
                .setName(line.group(3))
                .setNumber(Integer.parseInt(line.group(4)))
                .setLabel(
                    repeated
                        ? FieldDescriptorProto.Label.LABEL_REPEATED
                        : FieldDescriptorProto.Label.LABEL_OPTIONAL);
        String fieldType = line.group(2);
        if (fieldType.endsWith("Proto")) {
          field.setTypeName(fieldType);
        } else {
          field.setType(
              FieldDescriptorProto.Type.valueOf("TYPE_" + fieldType.toUpperCase(Locale.ROOT)));
          if (repeated && !Set.of("string", "bytes").contains(fieldType)) {
            field.getOptionsBuilder().setPacked((line.group(5) != null) != oppositePacking);
          }
        }
      }
    }
    try {
      return FileDescriptor.buildFrom(file.build(), new FileDescriptor[0]);
    } catch (DescriptorValidationException e) {
      throw new IllegalStateException(e);
    }
  }
}
