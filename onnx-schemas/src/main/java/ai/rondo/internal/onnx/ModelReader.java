package ai.rondo.internal.onnx;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.RondoException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Graph;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.onnx.Fields.FunctionProto;
import ai.rondo.internal.onnx.Fields.GraphProto;
import ai.rondo.internal.onnx.Fields.ModelProto;
import ai.rondo.internal.onnx.Fields.NodeProto;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a {@code ModelProto}. It checks that the data is whole; whether the graph makes sense is
 * left to a session.
 */
public final class ModelReader {
  private ModelReader() {}

  /**
   * Decodes a model, or throws {@link InvalidDataException}.
   *
   * @param file the model's path, beside which external data may be, or null to refuse that
   * @param maxBytes the most memory that the tensors may take
   */
  public static Model read(byte[] bytes, @Nullable Path file, long maxBytes) {
    return read(bytes, new TensorSource(file, maxBytes));
  }

  /**
   * Returns the files that hold a model's external data. If the file is no readable model, they are
   * those that were found before the fault.
   */
  public static Set<Path> externalFiles(Path file) {
    TensorSource source = new TensorSource(file, FileBytes.defaultLimit());
    try {
      read(FileBytes.read(file), source);
    } catch (RondoException notAModel) {
      // Whoever reads the file for its content reports that.
    }
    return source.externalFiles();
  }

  private static Model read(byte[] bytes, TensorSource source) {
    MessageReader in = new MessageReader(bytes);
    long irVersion = 0;
    String producerName = "";
    String producerVersion = "";
    String description = "";
    Graph graph = null;
    Map<String, Integer> opsets = new LinkedHashMap<>();
    Map<String, String> properties = new LinkedHashMap<>();
    List<LocalFunction> functions = new ArrayList<>();
    while (in.next()) {
      switch (in.field()) {
        case ModelProto.IR_VERSION -> irVersion = in.integer();
        case ModelProto.PRODUCER_NAME -> producerName = in.text();
        case ModelProto.PRODUCER_VERSION -> producerVersion = in.text();
        case ModelProto.DOC_STRING -> description = in.text();
        case ModelProto.GRAPH -> {
          if (graph != null) {
            throw in.damaged("is a second main graph");
          }
          graph = readGraph(in.message(), source);
        }
        case ModelProto.OPSET_IMPORT -> Entries.readOpset(in.message(), opsets);
        case ModelProto.METADATA_PROPS -> Entries.readProperty(in.message(), properties);
        case ModelProto.FUNCTIONS -> functions.add(readFunction(in.message(), source));
        default -> in.keep();
      }
    }
    if (graph == null || (opsets.isEmpty() && irVersion >= 3)) {
      throw new InvalidDataException(
          "it has no "
              + (graph == null ? "graph" : "opset imports")
              + ", so it is truncated or holds something else");
    }
    return new Model(
        irVersion,
        opsets,
        graph,
        functions,
        new Metadata(producerName, producerVersion, description, properties),
        in.extras());
  }

  static Graph readGraph(MessageReader in, TensorSource source) {
    String name = "";
    List<ValueInfo> inputs = new ArrayList<>();
    List<ValueInfo> outputs = new ArrayList<>();
    List<Node> nodes = new ArrayList<>();
    Map<String, Tensor> initializers = new LinkedHashMap<>();
    Map<String, RawFields> children = new HashMap<>();
    List<String> unsupported = new ArrayList<>();
    while (in.next()) {
      switch (in.field()) {
        case GraphProto.NODE -> nodes.add(readNode(in.message(), source));
        case GraphProto.NAME -> name = in.text();
        case GraphProto.INPUT -> inputs.add(TypeCodec.read(in.message()));
        case GraphProto.OUTPUT -> outputs.add(TypeCodec.read(in.message()));
        case GraphProto.INITIALIZER -> {
          TensorReader tensor = new TensorReader(in.message(), source);
          String label = label(tensor.name());
          if (!tensor.isSupported()) {
            unsupported.add(label + " is " + tensor.describe());
            in.keep(MessageWriter.of(GraphProto.INITIALIZER, tensor.selfContained(label)));
          } else if (initializers.put(tensor.name(), tensor.decode(label)) != null) {
            throw new InvalidDataException(label + " is defined twice");
          } else {
            tensor.extras().addTo(children, tensor.name());
          }
        }
        case GraphProto.SPARSE_INITIALIZER -> {
          SparseReader tensor = new SparseReader(in.message(), source);
          String label = label(tensor.name());
          if (!tensor.isSupported()) {
            unsupported.add(label + " is a sparse tensor of an unsupported type");
            in.keep();
          } else if (initializers.put(tensor.name(), tensor.decode(label)) != null) {
            throw new InvalidDataException(label + " is defined twice");
          }
        }
        default -> in.keep();
      }
    }
    return new Graph(name, inputs, outputs, initializers, nodes, in.extras(children, unsupported));
  }

  private static String label(String initializer) {
    return "initializer \"" + initializer + "\"";
  }

  private static Node readNode(MessageReader in, TensorSource source) {
    String name = "";
    String domain = "";
    String opType = "";
    String overload = "";
    List<String> inputs = new ArrayList<>();
    List<String> outputs = new ArrayList<>();
    List<MessageReader> attributes = new ArrayList<>();
    while (in.next()) {
      switch (in.field()) {
        case NodeProto.INPUT -> inputs.add(in.name());
        case NodeProto.OUTPUT -> outputs.add(in.name());
        case NodeProto.NAME -> name = in.text();
        case NodeProto.OP_TYPE -> opType = in.name();
        case NodeProto.ATTRIBUTE -> attributes.add(in.message());
        case NodeProto.DOMAIN -> domain = Entries.domain(in);
        case NodeProto.OVERLOAD -> overload = in.name();
        default -> in.keep();
      }
    }
    Node node = new Node(name, domain, opType, overload, inputs, outputs, Map.of(), in.extras());
    if (attributes.isEmpty()) {
      return node;
    }
    Map<String, RawFields> children = new HashMap<>();
    Map<String, Attribute> values =
        AttributeReader.readAll(attributes, node.label(), source, children);
    if (node.operator().equals("Constant") && values.keySet().equals(Set.of("sparse_value"))) {
      values = AttributeReader.densified(attributes.get(0), node.label(), source).orElse(values);
    }
    return new Node(
        name, domain, opType, overload, inputs, outputs, values, in.extras(children, List.of()));
  }

  private static LocalFunction readFunction(MessageReader in, TensorSource source) {
    String name = "";
    String domain = "";
    String overload = "";
    List<String> inputs = new ArrayList<>();
    List<String> outputs = new ArrayList<>();
    List<String> attributeNames = new ArrayList<>();
    List<MessageReader> defaults = new ArrayList<>();
    List<Node> nodes = new ArrayList<>();
    Map<String, Integer> opsets = new LinkedHashMap<>();
    while (in.next()) {
      switch (in.field()) {
        case FunctionProto.NAME -> name = in.name();
        case FunctionProto.INPUT -> inputs.add(in.name());
        case FunctionProto.OUTPUT -> outputs.add(in.name());
        case FunctionProto.ATTRIBUTE -> attributeNames.add(in.name());
        case FunctionProto.NODE -> nodes.add(readNode(in.message(), source));
        case FunctionProto.OPSET_IMPORT -> Entries.readOpset(in.message(), opsets);
        case FunctionProto.DOMAIN -> domain = Entries.domain(in);
        case FunctionProto.ATTRIBUTE_PROTO -> defaults.add(in.message());
        case FunctionProto.OVERLOAD -> overload = in.name();
        default -> in.keep();
      }
    }
    Map<String, RawFields> children = new HashMap<>();
    Map<String, Attribute> values =
        AttributeReader.readAll(defaults, "function " + name, source, children);
    return new LocalFunction(
        domain,
        name,
        overload,
        inputs,
        outputs,
        attributeNames,
        values,
        nodes,
        opsets,
        in.extras(children, List.of()));
  }
}
