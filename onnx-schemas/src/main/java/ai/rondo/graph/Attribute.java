package ai.rondo.graph;

import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The value of a node's attribute. */
public sealed interface Attribute {
  /** An integer. */
  record Int(long value) implements Attribute {}

  /** A float. */
  record Real(float value) implements Attribute {}

  /** A string. */
  record Text(String value) implements Attribute {}

  /** A list of integers. */
  record Ints(List<Long> values) implements Attribute {
    /** Copies the list. */
    public Ints {
      values = List.copyOf(values);
    }
  }

  /** A list of floats. */
  record Reals(List<Float> values) implements Attribute {
    /** Copies the list. */
    public Reals {
      values = List.copyOf(values);
    }
  }

  /** A list of strings. */
  record Texts(List<String> values) implements Attribute {
    /** Copies the list. */
    public Texts {
      values = List.copyOf(values);
    }
  }

  /** A tensor. */
  record Constant(Tensor value) implements Attribute {}

  /** A graph, such as a branch of {@code If}. */
  record Body(Graph value) implements Attribute {}

  /**
   * In a function's body: the calling node's attribute of this name, of this ONNX attribute type.
   */
  record Reference(String name, int onnxType) implements Attribute {}

  /** Something that Rondo keeps but cannot use, such as a list of graphs. */
  record Unsupported(String description, Extras extras) implements Attribute {}

  /** Returns an integer attribute. */
  static Attribute of(long value) {
    return new Int(value);
  }

  /** Returns a float attribute. */
  static Attribute of(float value) {
    return new Real(value);
  }

  /** Returns a string attribute. */
  static Attribute of(String value) {
    return new Text(value);
  }

  /** Returns a tensor attribute. */
  static Attribute of(Tensor value) {
    return new Constant(value);
  }

  /** Returns a graph attribute. */
  static Attribute of(Graph value) {
    return new Body(value);
  }

  /** Returns a list of integers. */
  static Attribute ints(long... values) {
    return new Ints(Arrays.stream(values).boxed().toList());
  }

  /** Returns a list of floats. */
  static Attribute reals(float... values) {
    return new Reals(IntStream.range(0, values.length).mapToObj(i -> values[i]).toList());
  }

  /** Returns a list of strings. */
  static Attribute texts(String... values) {
    return new Texts(List.of(values));
  }
}
