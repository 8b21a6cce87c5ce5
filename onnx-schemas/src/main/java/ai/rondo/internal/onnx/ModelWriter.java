package ai.rondo.internal.onnx;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.Graph;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Metadata;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.onnx.Fields.AttributeProto;
import ai.rondo.internal.onnx.Fields.AttributeType;
import ai.rondo.internal.onnx.Fields.FunctionProto;
import ai.rondo.internal.onnx.Fields.GraphProto;
import ai.rondo.internal.onnx.Fields.ModelProto;
import ai.rondo.internal.onnx.Fields.NodeProto;
import ai.rondo.tensor.Tensor;
import com.google.protobuf.ByteString;
import java.util.Map;

/**
 * Encodes a {@code ModelProto}. Equal models whose maps have the same order give the same bytes.
 */
public final class ModelWriter {
  private ModelWriter() {}

  /** Encodes a model, with all of its tensors inside. */
  public static byte[] write(Model model) {
    MessageWriter out = new MessageWriter();
    Metadata metadata = model.metadata();
    out.integer(ModelProto.IR_VERSION, model.irVersion());
    out.optionalText(ModelProto.PRODUCER_NAME, metadata.producerName());
    out.optionalText(ModelProto.PRODUCER_VERSION, metadata.producerVersion());
    out.optionalText(ModelProto.DOC_STRING, metadata.description());
    out.bytes(ModelProto.GRAPH, graph(model.graph()));
    Entries.writeOpsets(out, ModelProto.OPSET_IMPORT, model.opsets());
    Entries.writeProperties(out, ModelProto.METADATA_PROPS, metadata.properties());
    for (LocalFunction function : model.functions()) {
      out.bytes(ModelProto.FUNCTIONS, function(function));
    }
    return out.finish(model.extras()).toByteArray();
  }

  private static ByteString graph(Graph graph) {
    MessageWriter out = new MessageWriter();
    RawFields extras = RawFields.of(graph.extras());
    for (Node node : graph.nodes()) {
      out.bytes(GraphProto.NODE, node(node));
    }
    out.optionalText(GraphProto.NAME, graph.name());
    for (Map.Entry<String, Tensor> entry : graph.initializers().entrySet()) {
      out.bytes(
          GraphProto.INITIALIZER,
          TensorCodec.encode(entry.getKey(), entry.getValue(), extras.child(entry.getKey())));
    }
    for (ValueInfo input : graph.inputs()) {
      out.bytes(GraphProto.INPUT, TypeCodec.write(input));
    }
    for (ValueInfo output : graph.outputs()) {
      out.bytes(GraphProto.OUTPUT, TypeCodec.write(output));
    }
    return out.finish(extras);
  }

  private static ByteString node(Node node) {
    MessageWriter out = new MessageWriter();
    out.texts(NodeProto.INPUT, node.inputs());
    out.texts(NodeProto.OUTPUT, node.outputs());
    out.optionalText(NodeProto.NAME, node.name());
    out.text(NodeProto.OP_TYPE, node.opType());
    attributes(out, NodeProto.ATTRIBUTE, node.attributes(), node.extras());
    out.optionalText(NodeProto.DOMAIN, node.domain());
    out.optionalText(NodeProto.OVERLOAD, node.overload());
    return out.finish(node.extras());
  }

  private static ByteString function(LocalFunction function) {
    MessageWriter out = new MessageWriter();
    out.text(FunctionProto.NAME, function.name());
    out.texts(FunctionProto.INPUT, function.inputs());
    out.texts(FunctionProto.OUTPUT, function.outputs());
    out.texts(FunctionProto.ATTRIBUTE, function.attributeNames());
    for (Node node : function.nodes()) {
      out.bytes(FunctionProto.NODE, node(node));
    }
    Entries.writeOpsets(out, FunctionProto.OPSET_IMPORT, function.opsets());
    out.text(FunctionProto.DOMAIN, function.domain());
    attributes(out, FunctionProto.ATTRIBUTE_PROTO, function.attributeDefaults(), function.extras());
    out.optionalText(FunctionProto.OVERLOAD, function.overload());
    return out.finish(function.extras());
  }

  private static void attributes(
      MessageWriter owner, int field, Map<String, Attribute> attributes, Extras ownerExtras) {
    for (Map.Entry<String, Attribute> entry : attributes.entrySet()) {
      MessageWriter out = new MessageWriter();
      RawFields extras = RawFields.of(ownerExtras).child(entry.getKey());
      out.text(AttributeProto.NAME, entry.getKey());
      if (entry.getValue() instanceof Attribute.Unsupported other) {
        extras = RawFields.of(other.extras());
      } else {
        out.integer(AttributeProto.TYPE, value(out, entry.getValue(), extras));
      }
      owner.bytes(field, out.finish(extras));
    }
  }

  /** Writes an attribute's value and returns its type. */
  private static int value(MessageWriter out, Attribute attribute, RawFields extras) {
    if (attribute instanceof Attribute.Int integer) {
      out.integer(AttributeProto.I, integer.value());
      return AttributeType.INT;
    } else if (attribute instanceof Attribute.Real real) {
      out.real(AttributeProto.F, real.value());
      return AttributeType.FLOAT;
    } else if (attribute instanceof Attribute.Text text) {
      out.text(AttributeProto.S, text.value());
      return AttributeType.STRING;
    } else if (attribute instanceof Attribute.Ints integers) {
      for (long value : integers.values()) {
        out.integer(AttributeProto.INTS, value);
      }
      return AttributeType.INTS;
    } else if (attribute instanceof Attribute.Reals reals) {
      for (float value : reals.values()) {
        out.real(AttributeProto.FLOATS, value);
      }
      return AttributeType.FLOATS;
    } else if (attribute instanceof Attribute.Texts texts) {
      out.texts(AttributeProto.STRINGS, texts.values());
      return AttributeType.STRINGS;
    } else if (attribute instanceof Attribute.Constant constant) {
      out.bytes(
          AttributeProto.T,
          TensorCodec.encode("", constant.value(), extras.child(AttributeReader.TENSOR)));
      return AttributeType.TENSOR;
    } else if (attribute instanceof Attribute.Body body) {
      out.bytes(AttributeProto.G, graph(body.value()));
      return AttributeType.GRAPH;
    }
    Attribute.Reference reference = (Attribute.Reference) attribute;
    out.text(AttributeProto.REF_ATTR_NAME, reference.name());
    return reference.onnxType();
  }
}
