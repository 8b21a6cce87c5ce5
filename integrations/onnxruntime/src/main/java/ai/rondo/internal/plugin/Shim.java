package ai.rondo.internal.plugin;

import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The border with C. A {@code long} is a number, a flag as 0 or 1, or a pointer. onnxruntime owns
 * what a pointer points to, which is valid only during the callback that led to it; 0 is null. A
 * name is a pointer for {@link #text}. Element types are ONNX's numbers. An error arrives as a
 * {@code RondoException}.
 */
final class Shim {
  private Shim() {}

  // What provider.c calls, by name. No signature names a class of Rondo's, since an application
  // may have relocated them.

  static Object create(long sessionOptions) {
    return new SessionProvider(sessionOptions);
  }

  static void claim(Object provider, long graph, long support) {
    ((SessionProvider) provider).claim(graph, support);
  }

  static Object compile(Object provider, long graph, long fusedNode) {
    return ((SessionProvider) provider).compile(graph, fusedNode);
  }

  static void compute(Object node, long context, long terminateFlag) {
    ((FusedNode) node).compute(context, terminateFlag);
  }

  /** Returns the message, as a C string, that the caller's {@code OrtException} gets. */
  static byte[] describe(Throwable thrown) {
    String message = thrown instanceof RondoException ? thrown.getMessage() : thrown.toString();
    if (thrown instanceof LimitExceededException) {
      message +=
          "\n"
              + "Inside onnxruntime, raise -Xmx if memory is short, or leave the model's other"
              + " nodes to onnxruntime with RondoProvider.addTo(options, Claim.ALL_RECURRENT)";
    }
    return ("Rondo: " + message + "\0").getBytes(StandardCharsets.UTF_8);
  }

  static void fail(long message) {
    throw new RondoException(text(message));
  }

  // onnxruntime's C API, as api.c passes it through.

  static String text(long pointer) {
    return new String(textBytes(pointer), StandardCharsets.UTF_8);
  }

  private static native byte[] textBytes(long pointer);

  /** Lets C find the methods above. */
  static native void connect();

  static native void createDomain(String name);

  /** Declares an operator of that domain, with every parameter optional and of one element type. */
  static native void addPlaceholder(String name, int[] inputTypes, int[] outputTypes);

  static native byte[] sessionSetting(long options, String key);

  /** Returns what {@code setIntraOpNumThreads} was given, or 0. */
  static native int sessionThreads(long options);

  /** Returns whether {@code addInitializer} was given a name. */
  static native boolean sessionHasInitializer(long options, long name);

  /** Returns the nodes, each after those that it reads. */
  static native long[] graphNodes(long graph);

  static native long[] graphInputs(long graph);

  static native long[] graphOutputs(long graph);

  static native long[] graphInitializers(long graph);

  /** Returns the names of all domains, and then their versions. */
  static native long[] graphOpsets(long graph);

  /** Returns the node that holds a subgraph, or 0 for the main graph. */
  static native long graphParent(long graph);

  /** Returns the values, with 0 for one that is left out. */
  static native long[] nodeInputs(long node);

  /** Returns the values that a node's subgraphs read from outside. */
  static native long[] nodeCaptures(long node);

  /** Returns the values, with 0 for one that is left out. */
  static native long[] nodeOutputs(long node);

  static native long[] nodeAttributes(long node);

  /** Returns the names of the attributes that hold subgraphs, and then the subgraphs. */
  static native long[] nodeSubgraphs(long node);

  /** Returns a number that no other node of its graph has. */
  static native long nodeId(long node);

  static native long nodeName(long node);

  static native long nodeDomain(long node);

  static native long nodeOperator(long node);

  /** Returns the name of the provider that already has the node, which may be empty. */
  static native long nodeProvider(long node);

  /** Returns the opset that introduced the version of the operator that the node uses. */
  static native long nodeVersion(long node);

  static native long attributeName(long attribute);

  /** Returns an {@code OrtOpAttrType}. */
  static native long attributeKind(long attribute);

  /** Returns numbers in native byte order, a string, or strings that each end in a zero byte. */
  static native byte[] attributeValue(long attribute, int kind);

  /** Returns a new tensor, for the caller to {@link #release}. */
  static native long attributeTensor(long attribute);

  static native long valueName(long value);

  static native long valueIsConstant(long value);

  /** Returns whether a value is an initializer that a run may be given in place of the file's. */
  static native long valueHasDefault(long value);

  /** Returns an initializer's tensor. */
  static native long valueInitializer(long value);

  /** Returns a value's type, or 0 if it is unknown. */
  static native long valueType(long value);

  /** Returns a type as that of a tensor, or 0 if it is another kind. */
  static native long typeAsTensor(long type);

  static native long typeElement(long tensorType);

  static native boolean typeHasShape(long tensorType);

  /** Returns the dimensions, with -1 for one that is not fixed. */
  static native long[] typeSizes(long tensorType);

  /** Returns the name of each dimension, which may be empty. */
  static native long[] typeSymbols(long tensorType);

  /** Claims nodes, to be compiled as one. Their constants stay among its inputs. */
  static native void fuse(long support, long[] nodes);

  /** Returns the tensor of a running node's input. */
  static native long input(long context, int index);

  /** Allocates the tensor of a running node's output. */
  static native long output(long context, int index, long[] shape);

  /** Writes a tensor's element type, rank and dimensions, and returns the address of its data. */
  static native long inspect(long tensor, long[] into);

  static native void release(long tensor);

  /** Returns a view of onnxruntime's memory. */
  static native ByteBuffer memory(long address, int size);

  /** Reads the flag at an address. With the address 0, it is never set. */
  static native boolean isSet(long flag);
}
