package ai.rondo.internal.operator;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.tensor.Absent;
import ai.rondo.internal.tensor.Casts;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.TensorSequence;
import ai.rondo.tensor.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A value inside a workspace: a row-major tensor or, rarely, a sequence.
 *
 * <p>The elements start at index 0 of an array of the type's {@link Storage}, which may be longer
 * than {@link #size} and may be another array on the next run. In an operator that {@linkplain
 * Call#useBackEnd asks for it}, a {@link Region} takes the place of a {@code float[]}.
 */
public final class Buffer {
  /** An array that several buffers may view, and that can be swapped under them. */
  public static class Memory {
    public static final Object EMPTY = new float[0];

    public Object array = EMPTY;

    /** Makes the array one that holds so many elements. The contents are lost if it has to grow. */
    public void reserve(ElementType type, int size) {
      array = Storage.of(type).allocate(size);
    }
  }

  private static final int[] SCALAR = {};

  private final Memory memory;
  private ElementType type;
  private int[] shape;
  private int size;
  private @Nullable TensorSequence sequence;

  public Buffer(ElementType type, int[] shape, Memory memory) {
    this.type = type;
    this.shape = shape;
    this.size = Shapes.size(shape);
    this.memory = memory;
  }

  /** Returns a buffer over a tensor's own elements. */
  public static Buffer over(Tensor tensor) {
    DenseTensor dense = DenseTensor.from(tensor);
    Memory memory = new Memory();
    memory.array = dense.array();
    return new Buffer(dense.type(), dense.dims(), memory);
  }

  /** Returns a buffer with a constant's elements, in the memory that a back end computes on. */
  public static Buffer resident(Tensor constant, Backend backend) {
    Buffer buffer = over(constant);
    if (buffer.array() instanceof float[] floats) {
      buffer.memory.array = backend.provider().resident(floats);
    }
    return buffer;
  }

  public ElementType type() {
    return type;
  }

  /** Returns the dimensions themselves. Clone them before changing them. */
  public int[] shape() {
    return shape;
  }

  public int rank() {
    return shape.length;
  }

  public int dim(int axis) {
    return shape[axis];
  }

  public int size() {
    return size;
  }

  public Memory memory() {
    return memory;
  }

  /** Returns the elements, for {@link Runs} and for kernels. */
  public Object array() {
    return memory.array;
  }

  /** Returns the elements of a float, float16 or bfloat16 buffer. */
  public float[] floats() {
    return (float[]) memory.array;
  }

  public double[] doubles() {
    return (double[]) memory.array;
  }

  /** Returns the elements of a bool buffer, or of integers wider than a byte. */
  public long[] longs() {
    return (long[]) memory.array;
  }

  /** Returns the elements of an int8 or uint8 buffer. Those of uint8 need {@code & 0xFF}. */
  public byte[] bytes() {
    return (byte[]) memory.array;
  }

  public String[] strings() {
    return (String[]) memory.array;
  }

  /**
   * Returns one element of a numeric buffer. This is too slow for inner loops that must be fast.
   */
  public double get(int index) {
    return memory.array instanceof Region region
        ? region.get(index)
        : Storage.get(type, memory.array, index);
  }

  /** Sets one element of a numeric buffer. It is as slow as {@link #get}. */
  public void set(int index, double value) {
    Runs.set(memory.array, index, value);
  }

  /** Adds to one element of a floating-point buffer, as slowly. */
  public void add(int index, double amount) {
    set(index, get(index) + amount);
  }

  /** Returns a buffer over the same elements, under another shape. */
  public Buffer reshaped(int... newShape) {
    return new Buffer(type, newShape, memory);
  }

  public boolean isSequence() {
    return sequence != null;
  }

  /** Returns whether this is an optional that holds nothing, which also counts as a sequence. */
  public boolean isAbsent() {
    return Absent.is(sequence);
  }

  public TensorSequence sequence() {
    if (sequence == null || isAbsent()) {
      throw new InvalidDataException(
          "found the " + (sequence == null ? "tensor " : "") + this + ", expected a sequence");
    }
    return sequence;
  }

  /**
   * Gives a late output, one whose shape only the step knows, its type and shape, and memory for
   * its elements. Takes over the shape array.
   */
  public void resize(ElementType newType, int[] newShape) {
    memory.reserve(newType, Shapes.size(newShape));
    describe(newType, newShape, null);
  }

  /** Sets a late output to a copy of another buffer. */
  public void assign(Buffer source) {
    if (source.sequence != null) {
      assign(source.sequence);
      return;
    }
    resize(source.type, source.shape);
    source.copyTo(array());
  }

  /** Copies the elements to the start of an array, or of a region. */
  public void copyTo(Object target) {
    Runs.copy(memory.array, 0, target, 0, size);
  }

  /** Sets a late output to a copy of a tensor, or to a sequence. */
  public void assign(Value value) {
    if (value instanceof TensorSequence tensors) {
      describe(tensors.type(), SCALAR, tensors);
    } else {
      assign(over((Tensor) value));
    }
  }

  /** Sets the elements to those of a buffer of the same size, cast to this type. */
  public void convert(Buffer source) {
    Casts.convert(source.type, source.array(), type, array(), size);
  }

  /** Sets the elements to zeros, or to empty strings. */
  public void clear() {
    Runs.clear(array(), 0, size);
  }

  /** Returns a copy that outlives the run. */
  public Tensor toTensor() {
    if (memory.array instanceof Region region) {
      float[] floats = new float[size];
      region.read(0, floats, 0, size);
      return new DenseTensor(type, shape, floats);
    }
    return new DenseTensor(type, shape, Casts.converted(type, memory.array, type, size));
  }

  /**
   * Returns this buffer if it fits, and otherwise throws "{@code name} is float[2,3], expected …".
   * Steps don't call this, since its arguments are boxed.
   *
   * @param expected a format string for the details, of which an {@code int[]} is shown as a shape
   */
  @SuppressWarnings("AnnotateFormatMethod") // This module has no Error Prone annotations.
  public Buffer check(String name, boolean fits, String expected, Object... details) {
    if (!fits) {
      Arrays.setAll(
          details, i -> details[i] instanceof int[] dims ? Shapes.format(dims) : details[i]);
      throw new InvalidDataException(
          name + " is " + this + ", expected " + expected.formatted(details));
    }
    return this;
  }

  /** Returns the sequence, or a copy of the tensor. */
  public Value toValue() {
    return sequence != null ? sequence : toTensor();
  }

  private void describe(ElementType newType, int[] newShape, @Nullable TensorSequence newSequence) {
    type = newType;
    shape = newShape;
    size = Shapes.size(newShape);
    sequence = newSequence;
  }

  /** Describes the buffer for messages: {@code float[1,12,3]}. */
  @Override
  public String toString() {
    if (isAbsent()) {
      return "missing optional";
    }
    return sequence != null ? "sequence of " + type : type + Shapes.format(shape);
  }
}
