package ai.rondo.graph;

import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The declared type of a graph's input or output. */
public sealed interface ValueType {
  /** A tensor. The shape is null when not even the rank is declared. */
  record OfTensor(ElementType elementType, @Nullable List<Dimension> shape) implements ValueType {
    /** Copies the shape. */
    public OfTensor {
      shape = shape == null ? null : List.copyOf(shape);
    }

    @Override
    public String toString() {
      return shape == null
          ? elementType.toString()
          : shape.stream()
              .map(Dimension::toString)
              .collect(Collectors.joining(",", elementType + "[", "]"));
    }
  }

  /** A sequence of tensors. */
  record OfSequence(OfTensor element) implements ValueType {
    @Override
    public String toString() {
      return "sequence of " + element;
    }
  }

  /** No type is declared, as is common in subgraphs. */
  record Undeclared() implements ValueType {
    @Override
    public String toString() {
      return "?";
    }
  }

  /** A type that Rondo keeps but cannot run, such as a map or a tensor of complex numbers. */
  record Unsupported(String description, Extras extras) implements ValueType {
    @Override
    public String toString() {
      return description;
    }
  }
}
