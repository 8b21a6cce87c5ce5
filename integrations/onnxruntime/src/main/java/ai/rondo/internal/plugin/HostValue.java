package ai.rondo.internal.plugin;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.Extras;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.onnx.TypeCodec;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A value in one of onnxruntime's graphs.
 *
 * @param handle its pointer
 * @param name its name
 * @param type its element type if it is a tensor. The shape is left open, since onnxruntime does
 *     not hold a run to the shapes that it inferred
 * @param constant whether it is an initializer that no run can replace
 */
record HostValue(long handle, String name, ValueType type, boolean constant) {
  /** Reads values, of which those that are left out are dropped. */
  static List<HostValue> readAll(long[] handles) {
    return Arrays.stream(handles).filter(handle -> handle != 0).mapToObj(HostValue::read).toList();
  }

  /** Returns the names of values, with {@code ""} for one that is left out. */
  static List<String> names(long[] handles) {
    return Arrays.stream(handles)
        .mapToObj(handle -> handle == 0 ? "" : Shim.text(Shim.valueName(handle)))
        .toList();
  }

  /** Returns the element type of the tensor of this name, or null if none of the values is one. */
  static @Nullable ElementType elementType(List<HostValue> values, String name) {
    for (HostValue value : values) {
      if (value.name.equals(name) && value.type instanceof ValueType.OfTensor tensor) {
        return tensor.elementType();
      }
    }
    return null;
  }

  private static HostValue read(long handle) {
    long tensorType = tensorType(handle);
    ValueType type = new ValueType.Undeclared();
    if (tensorType != 0) {
      int code = (int) Shim.typeElement(tensorType);
      Optional<ElementType> element = ElementType.fromOnnxCode(code);
      type =
          element.isPresent()
              ? new ValueType.OfTensor(element.get(), null)
              : new ValueType.Unsupported(TypeCodec.elementName(code), Extras.none());
    }
    return new HostValue(
        handle, Shim.text(Shim.valueName(handle)), type, Shim.valueIsConstant(handle) != 0);
  }

  private static long tensorType(long handle) {
    long type = Shim.valueType(handle);
    return type == 0 ? 0 : Shim.typeAsTensor(type);
  }

  /** Returns whether both sides hold it alike, which they don't for strings and sequences. */
  boolean canCross() {
    return type instanceof ValueType.OfTensor tensor && tensor.elementType() != ElementType.STRING;
  }

  /** Returns an initializer's tensor. */
  HostTensor initializer() {
    return new HostTensor(name).at(Shim.valueInitializer(handle));
  }

  /** Returns it with the shape that onnxruntime has for it. */
  ValueInfo withShape() {
    long tensorType = tensorType(handle);
    if (!(type instanceof ValueType.OfTensor tensor) || !Shim.typeHasShape(tensorType)) {
      return ValueInfo.of(name, type);
    }
    long[] sizes = Shim.typeSizes(tensorType);
    long[] symbols = Shim.typeSymbols(tensorType);
    List<Dimension> shape = new ArrayList<>();
    for (int axis = 0; axis < sizes.length; axis++) {
      shape.add(
          sizes[axis] >= 0 ? Dimension.of(sizes[axis]) : Dimension.of(Shim.text(symbols[axis])));
    }
    return ValueInfo.of(name, new ValueType.OfTensor(tensor.elementType(), shape));
  }
}
