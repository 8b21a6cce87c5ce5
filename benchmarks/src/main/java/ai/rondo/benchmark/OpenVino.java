package ai.rondo.benchmark;

import ai.rondo.graph.Model;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A model in OpenVINO, called through its C interface. It has static shapes, computes on one
 * thread, and reuses its tensors. Whatever OpenVINO can't do is a {@link Refusal}.
 */
final class OpenVino {
  private final Deque<Runnable> cleanUps = new ArrayDeque<>();
  private final NativeLibrary library;
  private final Pointer request;

  /** Takes the folder of OpenVINO's libraries, and runs the model once, in float or bfloat16. */
  OpenVino(String folder, boolean bfloat16, Model model, Map<String, Tensor> inputs) {
    library = library(folder);
    Native.register(OpenVino.class, library);
    Pointer core = create("core", "ov_core_create");
    if (bfloat16 && !capabilities(core).contains("BF16")) {
      throw new Refusal("the processor has no bfloat16");
    }
    byte[] bytes = ModelFiles.toBytes(model);
    Pointer read =
        create(
            "model",
            "ov_core_read_model_from_memory_buffer",
            core,
            bytes,
            (long) bytes.length,
            Pointer.NULL);
    reshape(read, inputs);
    PointerByReference compiled = new PointerByReference();
    String[] properties = {
      "INFERENCE_NUM_THREADS",
      "1",
      "ENABLE_CPU_PINNING",
      "NO",
      "INFERENCE_PRECISION_HINT",
      bfloat16 ? "bf16" : "f32"
    };
    Stream<Object> arguments = Stream.of(core, read, "CPU", (long) properties.length, compiled);
    call("ov_core_compile_model", Stream.concat(arguments, Stream.of(properties)).toArray());
    cleanUps.push(() -> free("compiled_model", compiled.getValue()));
    request =
        create("infer_request", "ov_compiled_model_create_infer_request", compiled.getValue());
    inputs.forEach(this::write);
    run();
  }

  /** Loads the C interface from a folder, or throws an {@link IllegalArgumentException}. */
  static NativeLibrary library(String folder) {
    File[] found = new File(folder).listFiles((in, name) -> name.startsWith("libopenvino_c.so"));
    if (found == null || found.length == 0) {
      throw new IllegalArgumentException(
          "--openvino is " + folder + ", which has no libopenvino_c.so");
    }
    try {
      return NativeLibrary.getInstance(found[0].getAbsolutePath());
    } catch (UnsatisfiedLinkError e) {
      throw new IllegalArgumentException("cannot load " + found[0] + ": " + e.getMessage(), e);
    }
  }

  private String capabilities(Pointer core) {
    PointerByReference text = new PointerByReference();
    call("ov_core_get_property", core, "CPU", "OPTIMIZATION_CAPABILITIES", text);
    cleanUps.push(() -> library.getFunction("ov_free").invokeVoid(new Object[] {text.getValue()}));
    return text.getValue().getString(0);
  }

  /** JNA binds this directly, so the call that is timed goes through no reflection. */
  private static native int ov_infer_request_infer(Pointer request);

  OpenVino run() {
    check(ov_infer_request_infer(request));
    return this;
  }

  /** Returns the last run's outputs, with the types and shapes of the given ones. */
  Map<String, Tensor> outputs(Map<String, Tensor> like) {
    Map<String, Tensor> outputs = new HashMap<>(like);
    outputs.replaceAll(this::read);
    return outputs;
  }

  void close() {
    cleanUps.forEach(Runnable::run);
  }

  /** A partial shape is a range for the rank, and a pointer to a range for each dimension. */
  private void reshape(Pointer model, Map<String, Tensor> inputs) {
    String[] names =
        inputs.entrySet().stream()
            .filter(input -> input.getValue().shape().length > 0)
            .map(Map.Entry::getKey)
            .toArray(String[]::new);
    long[] shapes = new long[3 * names.length];
    for (int i = 0; i < names.length; i++) {
      int[] shape = Objects.requireNonNull(inputs.get(names[i])).shape();
      Memory ranges = new Memory(2L * Long.BYTES * shape.length);
      cleanUps.push(ranges::close);
      for (int bound = 0; bound < 2 * shape.length; bound++) {
        ranges.setLong((long) Long.BYTES * bound, shape[bound / 2]);
      }
      Arrays.fill(shapes, 3 * i, 3 * i + 2, shape.length);
      shapes[3 * i + 2] = Pointer.nativeValue(ranges);
    }
    call("ov_model_reshape", model, names, shapes, (long) names.length);
  }

  private void write(String name, Tensor value) {
    ByteBuffer data = data(name, value);
    switch (value.type()) {
      case FLOAT -> data.asFloatBuffer().put(value.toFloatArray());
      case DOUBLE -> data.asDoubleBuffer().put(value.toDoubleArray());
      case BOOL -> data.put(value.cast(ElementType.INT8).toByteArray());
      case INT32 -> data.asIntBuffer().put(value.toIntArray());
      case INT64 -> data.asLongBuffer().put(value.toLongArray());
      case INT8, UINT8 -> data.put(value.toByteArray());
      default -> throw new Refusal("the benchmark passes OpenVINO no " + value.type());
    }
  }

  private Tensor read(String name, Tensor like) {
    ByteBuffer data = data(name, like);
    double[] values = new double[like.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          switch (like.type()) {
            case FLOAT -> data.getFloat();
            case INT32 -> data.getInt();
            case INT64 -> (double) data.getLong();
            case BOOL, INT8 -> data.get();
            case UINT8 -> Byte.toUnsignedInt(data.get());
            case DOUBLE -> data.getDouble();
            default -> throw new Refusal("the benchmark reads from OpenVINO no " + like.type());
          };
    }
    return Tensor.wrap(values, like.shape()).cast(like.type());
  }

  private ByteBuffer data(String name, Tensor like) {
    Pointer tensor = create("tensor", "ov_infer_request_get_tensor", request, name);
    LongByReference size = new LongByReference();
    call("ov_tensor_get_byte_size", tensor, size);
    if (size.getValue() != (long) like.size() * like.type().bytes()) {
      throw new Refusal("OpenVINO has " + size.getValue() + " bytes for " + name + ", a " + like);
    }
    if (like.size() == 0) {
      return ByteBuffer.allocate(0);
    }
    PointerByReference data = new PointerByReference();
    call("ov_tensor_data", tensor, data);
    return data.getValue().getByteBuffer(0, size.getValue()).order(ByteOrder.nativeOrder());
  }

  /** Calls a function that returns a new object through its last argument. */
  private Pointer create(String kind, String function, Object... arguments) {
    PointerByReference result = new PointerByReference();
    call(function, Stream.concat(Stream.of(arguments), Stream.of(result)).toArray());
    cleanUps.push(() -> free(kind, result.getValue()));
    return result.getValue();
  }

  private void free(String kind, Pointer object) {
    library.getFunction("ov_" + kind + "_free").invokeVoid(new Object[] {object});
  }

  private void call(String function, Object... arguments) {
    check(library.getFunction(function).invokeInt(arguments));
  }

  private void check(int status) {
    if (status != 0) {
      String message =
          library.getFunction("ov_get_last_err_msg").invokeString(new Object[0], false);
      throw new Refusal(("OpenVINO fails with " + status + ": " + message).replaceAll("\\s+", " "));
    }
  }
}
