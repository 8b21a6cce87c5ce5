package ai.rondo.internal.plugin;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The functions of onnxruntime's C API, as {@code api.c} passes them through. A {@code long} is a
 * pointer that onnxruntime owns and that is valid only during the callback that led to it; 0 is
 * null. A {@code byte[]} is UTF-8. Element types are ONNX's numbers. An error arrives as a {@code
 * RondoException}.
 */
final class Shim {
  private Shim() {}

  static String text(byte[] utf8) {
    return new String(utf8, StandardCharsets.UTF_8);
  }

  static native void createDomain(String name);

  /** Declares an operator of that domain, with every parameter optional and of one element type. */
  static native void addPlaceholder(String name, int[] inputTypes, int[] outputTypes);

  static native byte[] sessionSetting(long options, String key);

  /** Returns the nodes, each after those that it reads. */
  static native long[] graphNodes(long graph);

  /** Returns the values, with 0 for one that is left out. */
  static native long[] nodeInputs(long node);

  /** Returns the values that a node's subgraphs read from outside. */
  static native long[] nodeImplicitInputs(long node);

  /** Returns the values, with 0 for one that is left out. */
  static native long[] nodeOutputs(long node);

  static native long[] nodeAttributes(long node);

  static native byte[] nodeName(long node);

  static native byte[] nodeDomain(long node);

  static native byte[] nodeOperator(long node);

  /** Returns the provider that already has the node, or nothing. */
  static native byte[] nodeProvider(long node);

  /** Returns the opset that introduced the version of the operator that the node uses. */
  static native int nodeVersion(long node);

  static native byte[] attributeName(long attribute);

  /** Returns an {@code OrtOpAttrType}. */
  static native int attributeType(long attribute);

  /** Returns numbers in native byte order, a string, or strings that each end in a zero byte. */
  static native byte[] attributeValue(long attribute, int type);

  static native byte[] valueName(long value);

  static native boolean valueIsConstant(long value);

  /** Returns a constant's tensor. */
  static native long valueInitializer(long value);

  /** Returns a value's type, or 0 if it is unknown. */
  static native long valueType(long value);

  /** Returns a type as that of a tensor, or 0 if it is another kind. */
  static native long typeAsTensor(long type);

  static native int typeElement(long tensorType);

  /** Claims nodes, to be compiled as one. Their constants stay among its inputs. */
  static native void fuse(long support, long[] nodes);

  /** Returns the tensor of a running node's input. */
  static native long input(long context, int index);

  /** Allocates the tensor of a running node's output. */
  static native long output(long context, int index, long[] shape);

  static native int tensorType(long tensor);

  static native long[] tensorShape(long tensor);

  /** Returns the tensor's own memory, which must be less than 2 GiB. */
  static native ByteBuffer tensorBytes(long tensor);
}
