package ai.rondo.internal.stream;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A SHA-256 digest of what a model computes: operators, attributes, weights and wiring.
 *
 * <p>Each value's digest is made from those of the values that it is computed from. So the order of
 * nodes, inner names, Identity nodes and metadata don't count, and neither does how a release
 * normalizes or optimizes a model. Snapshots and checkpoints store it: changing anything here needs
 * a new version of their formats.
 */
public final class Fingerprint {
  static final int BYTES = 32;
  private static final int CHUNK = 8192;

  private final Map<String, Integer> opsets;
  private final Map<String, byte[]> digests = new HashMap<>();

  private Fingerprint(Map<String, Integer> opsets) {
    this.opsets = opsets;
  }

  /** Digests a normalized model, the names of a stream's states, and the values that it carries. */
  public static byte[] of(Model model, Collection<String> stateNames, Collection<String> carried) {
    Fingerprint fingerprint = new Fingerprint(model.opsets());
    Hash hash = new Hash().bytes(fingerprint.graph(model.graph(), 0)).number(stateNames.size());
    stateNames.forEach(hash::text);
    carried.forEach(value -> hash.bytes(fingerprint.digestOf(value)));
    return hash.finish();
  }

  private byte[] graph(Graph graph, int depth) {
    for (int i = 0; i < graph.inputs().size(); i++) {
      digests.put(
          graph.inputs().get(i).name(), new Hash().text("input").number(depth).number(i).finish());
    }
    graph
        .initializers()
        .forEach(
            (name, tensor) -> digests.put(name, new Hash().text("tensor").tensor(tensor).finish()));
    for (Node node : graph.nodes()) {
      node(node, depth);
    }
    Hash hash = new Hash().number(graph.outputs().size());
    graph.outputs().forEach(output -> hash.bytes(digestOf(output.name())));
    return hash.finish();
  }

  private void node(Node node, int depth) {
    if (node.operator().equals("Identity")) {
      digests.put(node.output(0), digestOf(node.input(0)));
      return;
    }
    Hash hash =
        new Hash()
            .text(node.operator())
            .number(opsets.getOrDefault(node.domain(), 0))
            .number(node.inputs().size());
    node.inputs().forEach(input -> hash.bytes(digestOf(input)));
    new TreeMap<>(node.attributes())
        .forEach((name, value) -> attribute(hash.text(name), value, depth));
    byte[] digest = hash.finish();
    for (int i = 0; i < node.outputs().size(); i++) {
      digests.put(node.output(i), new Hash().bytes(digest).number(i).finish());
    }
  }

  private void attribute(Hash hash, Attribute attribute, int depth) {
    if (attribute instanceof Attribute.Int one) {
      hash.number(one.value());
    } else if (attribute instanceof Attribute.Real one) {
      hash.real(one.value());
    } else if (attribute instanceof Attribute.Text one) {
      hash.text(one.value());
    } else if (attribute instanceof Attribute.Ints list) {
      list.values().forEach(hash.number(list.values().size())::number);
    } else if (attribute instanceof Attribute.Reals list) {
      list.values().forEach(hash.number(list.values().size())::real);
    } else if (attribute instanceof Attribute.Texts list) {
      list.values().forEach(hash.number(list.values().size())::text);
    } else if (attribute instanceof Attribute.Constant constant) {
      hash.tensor(constant.value());
    } else if (attribute instanceof Attribute.Body body) {
      hash.bytes(graph(body.value(), depth + 1));
    }
  }

  private byte[] digestOf(String value) {
    return value.isEmpty() ? new byte[BYTES] : Objects.requireNonNull(digests.get(value), value);
  }

  @SuppressWarnings(
      "CanIgnoreReturnValueSuggester") // The annotation is not among the dependencies.
  private static final class Hash {
    private final MessageDigest digest;

    Hash() {
      try {
        digest = MessageDigest.getInstance("SHA-256");
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException("every Java platform has SHA-256", e);
      }
    }

    Hash bytes(byte[] bytes) {
      digest.update(bytes);
      return this;
    }

    Hash number(long value) {
      return bytes(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
    }

    Hash real(float value) {
      return number(Float.floatToIntBits(value));
    }

    Hash text(String value) {
      return number(value.length()).bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    Hash tensor(Tensor tensor) {
      DenseTensor dense = DenseTensor.from(tensor);
      number(dense.type().onnxCode()).number(dense.dims().length);
      for (int size : dense.dims()) {
        number(size);
      }
      ByteBuffer chunk = ByteBuffer.allocate(Math.min(dense.size(), CHUNK) * Long.BYTES);
      for (long from = 0; from < dense.size(); from += CHUNK) {
        Snapshots.putElements(
            chunk.clear(), dense.array(), (int) from, (int) Math.min(CHUNK, dense.size() - from));
        digest.update(chunk.flip());
      }
      return this;
    }

    byte[] finish() {
      return digest.digest();
    }
  }
}
