package ai.rondo.internal.stream;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.internal.graph.Graphs;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.StoredElements;
import ai.rondo.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * A SHA-256 digest of what a model computes: operators, attributes, weights and wiring.
 *
 * <p>Each value's digest is made from those of the values that it is computed from. So the order of
 * nodes, inner names, Identity nodes and metadata don't count, and neither does whether a tensor is
 * an initializer or a Constant node, or whether nodes were written in a function. That covers all
 * that normalizing does. Give it no model that was rewritten further, by expanding Gradient nodes,
 * lowering, folding or fusing, and no name that Rondo made up. Then it cannot change with Rondo's
 * rules and operators.
 *
 * <p>Snapshots and checkpoints store it: changing anything here needs a new version of their
 * formats.
 */
public final class Fingerprint {
  static final int BYTES = 32;
  private static final int CHUNK = 8192;

  private final Map<String, Integer> opsets;
  private final Map<String, byte[]> digests = new HashMap<>();

  /** By value: the digest of the node that makes it. */
  private final Map<String, byte[]> makers = new HashMap<>();

  private final Map<String, List<Node>> readers = new HashMap<>();
  private final Set<String> trained;
  private final byte[] whole;

  /** Digests a normalized model. The trained initializers count by name, whatever their values. */
  public Fingerprint(Model model, Set<String> trained) {
    this.opsets = model.opsets();
    this.trained = trained;
    whole = graph(model.graph(), 0);
  }

  /** Lets the digests below name the values that a rewrite of the model added. */
  void learn(Graph rewritten) {
    rewritten
        .initializers()
        .forEach((name, tensor) -> digests.computeIfAbsent(name, added -> digestOf(added, tensor)));
    for (Node node : rewritten.nodes()) {
      if (!digests.keySet().containsAll(node.outputs())) {
        node(node, 0);
      }
    }
  }

  /** Returns the digest of the model, some names from its file, and some of its values. */
  public byte[] with(Collection<String> names, Collection<String> values) {
    Hash hash = new Hash().bytes(whole).number(names.size());
    names.forEach(hash::text);
    values.forEach(value -> hash.bytes(digestOf(value)));
    return hash.finish();
  }

  /** Returns whether the model has a value of this name. */
  boolean knows(String value) {
    return !value.isEmpty() && digests.containsKey(value);
  }

  /**
   * Returns the key of one kind of state that belongs to some values. It follows from the input or
   * node that makes the first of them, in the order of their digests, that the model has.
   */
  long key(List<String> values, int kind) {
    byte[] maker =
        values.stream()
            .filter(this::knows)
            .map(this::makerOf)
            .min(Arrays::compareUnsigned)
            .orElse(whole);
    return ByteBuffer.wrap(new Hash().bytes(maker).number(kind).finish()).getLong();
  }

  /** Returns the key of a state in the rewrite that {@link #follow} was given. */
  long key(HiddenState state) {
    return key(nearest(state.node()), state.output());
  }

  /** Notes how a rewrite of the model is wired, so that its own nodes' states can have keys. */
  public void follow(Graph rewritten) {
    for (Node node : rewritten.nodes()) {
      Graphs.reads(node)
          .forEach(value -> readers.computeIfAbsent(value, first -> new ArrayList<>()).add(node));
    }
  }

  /**
   * Returns a node's outputs or, if a rewrite has made those up, the file's first values behind it.
   */
  private List<String> nearest(Node node) {
    List<String> values = node.outputs();
    while (!values.isEmpty() && values.stream().noneMatch(this::knows)) {
      values =
          values.stream()
              .filter(value -> !value.isEmpty())
              .flatMap(value -> readers.getOrDefault(value, List.of()).stream())
              .flatMap(reader -> reader.outputs().stream())
              .distinct()
              .toList();
    }
    return values;
  }

  /** Returns the digest of the model and of which recurrent states are carried. */
  byte[] with(List<HiddenState> states) {
    Hash hash = new Hash().bytes(whole).text("hidden");
    inStoredOrder(states).stream()
        .filter(HiddenState::isRecurrent)
        .forEach(state -> hash.bytes(digestOf(state)));
    return hash.finish();
  }

  /**
   * Sorts hidden states, the recurrent ones first, by their digests. Two that tie are computed
   * alike, so either order serves.
   */
  public List<HiddenState> inStoredOrder(List<HiddenState> states) {
    return states.stream()
        .sorted(
            Comparator.comparing((HiddenState state) -> !state.isRecurrent())
                .thenComparing(this::digestOf, Arrays::compareUnsigned))
        .toList();
  }

  private byte[] graph(Graph graph, int depth) {
    for (int i = 0; i < graph.inputs().size(); i++) {
      digests.put(
          graph.inputs().get(i).name(), new Hash().text("input").number(depth).number(i).finish());
    }
    graph.initializers().forEach((name, tensor) -> digests.put(name, digestOf(name, tensor)));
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
      makers.put(node.output(0), makerOf(node.input(0)));
      return;
    }
    byte[] digest = digestOf(node, depth);
    for (int i = 0; i < node.outputs().size(); i++) {
      digests.put(node.output(i), new Hash().bytes(digest).number(i).finish());
      makers.put(node.output(i), digest);
    }
  }

  private byte[] makerOf(String value) {
    return makers.getOrDefault(value, digestOf(value));
  }

  private byte[] digestOf(String value) {
    return value.isEmpty() ? new byte[BYTES] : Objects.requireNonNull(digests.get(value), value);
  }

  private byte[] digestOf(Node node, int depth) {
    Hash hash =
        new Hash()
            .text(node.operator())
            .number(opsets.getOrDefault(node.domain(), 0))
            .number(node.inputs().size());
    node.inputs().forEach(input -> hash.bytes(digestOf(input)));
    new TreeMap<>(node.attributes())
        .forEach((name, value) -> attribute(hash.text(name), value, depth));
    return hash.finish();
  }

  private byte[] digestOf(HiddenState state) {
    Node node = state.node();
    boolean asWritten =
        Graphs.subgraphs(node).isEmpty() && Graphs.reads(node).stream().allMatch(this::knows);
    return asWritten
        ? new Hash().bytes(digestOf(node, 0)).number(state.output()).finish()
        : new Hash().number(key(state)).finish();
  }

  private byte[] digestOf(String name, Tensor initializer) {
    return trained.contains(name)
        ? new Hash().text("trained").text(name).finish()
        : new Hash().text("tensor").tensor(initializer).finish();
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
      ByteBuffer chunk = ByteBuffer.allocate(0);
      for (long from = 0; from < dense.size(); from += CHUNK) {
        int count = (int) Math.min(CHUNK, dense.size() - from);
        int length = Shapes.dimension(StoredElements.length(dense, (int) from, count));
        chunk = length > chunk.capacity() ? ByteBuffer.allocate(length) : chunk.clear();
        StoredElements.put(chunk, dense, (int) from, count);
        digest.update(chunk.flip());
      }
      return this;
    }

    byte[] finish() {
      return digest.digest();
    }
  }
}
