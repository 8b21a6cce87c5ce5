package ai.rondo.internal.onnx;

/**
 * The numbers of the fields that Rondo models, by message, which tests check against {@code
 * onnx.proto}.
 */
final class Fields {
  private Fields() {}

  static final class ModelProto {
    static final int IR_VERSION = 1;
    static final int PRODUCER_NAME = 2;
    static final int PRODUCER_VERSION = 3;
    static final int DOC_STRING = 6;
    static final int GRAPH = 7;
    static final int OPSET_IMPORT = 8;
    static final int METADATA_PROPS = 14;
    static final int FUNCTIONS = 25;

    private ModelProto() {}
  }

  static final class OperatorSetIdProto {
    static final int DOMAIN = 1;
    static final int VERSION = 2;

    private OperatorSetIdProto() {}
  }

  static final class StringStringEntryProto {
    static final int KEY = 1;
    static final int VALUE = 2;

    private StringStringEntryProto() {}
  }

  static final class GraphProto {
    static final int NODE = 1;
    static final int NAME = 2;
    static final int INITIALIZER = 5;
    static final int INPUT = 11;
    static final int OUTPUT = 12;
    static final int SPARSE_INITIALIZER = 15;

    private GraphProto() {}
  }

  static final class NodeProto {
    static final int INPUT = 1;
    static final int OUTPUT = 2;
    static final int NAME = 3;
    static final int OP_TYPE = 4;
    static final int ATTRIBUTE = 5;
    static final int DOMAIN = 7;
    static final int OVERLOAD = 8;
    static final int METADATA_PROPS = 9;

    private NodeProto() {}
  }

  static final class FunctionProto {
    static final int NAME = 1;
    static final int INPUT = 4;
    static final int OUTPUT = 5;
    static final int ATTRIBUTE = 6;
    static final int NODE = 7;
    static final int OPSET_IMPORT = 9;
    static final int DOMAIN = 10;
    static final int ATTRIBUTE_PROTO = 11;
    static final int OVERLOAD = 13;

    private FunctionProto() {}
  }

  static final class AttributeProto {
    static final int NAME = 1;
    static final int F = 2;
    static final int I = 3;
    static final int S = 4;
    static final int T = 5;
    static final int G = 6;
    static final int FLOATS = 7;
    static final int INTS = 8;
    static final int STRINGS = 9;
    static final int TYPE = 20;
    static final int REF_ATTR_NAME = 21;
    static final int SPARSE_TENSOR = 22;

    private AttributeProto() {}
  }

  static final class AttributeType {
    static final int UNDEFINED = 0;
    static final int FLOAT = 1;
    static final int INT = 2;
    static final int STRING = 3;
    static final int TENSOR = 4;
    static final int GRAPH = 5;
    static final int FLOATS = 6;
    static final int INTS = 7;
    static final int STRINGS = 8;
    static final int TENSORS = 9;
    static final int GRAPHS = 10;
    static final int SPARSE_TENSOR = 11;
    static final int SPARSE_TENSORS = 12;
    static final int TYPE_PROTO = 13;
    static final int TYPE_PROTOS = 14;

    private AttributeType() {}
  }

  static final class TensorProto {
    static final int DIMS = 1;
    static final int DATA_TYPE = 2;
    static final int SEGMENT = 3;
    static final int FLOAT_DATA = 4;
    static final int INT32_DATA = 5;
    static final int STRING_DATA = 6;
    static final int INT64_DATA = 7;
    static final int NAME = 8;
    static final int RAW_DATA = 9;
    static final int DOUBLE_DATA = 10;
    static final int UINT64_DATA = 11;
    static final int EXTERNAL_DATA = 13;
    static final int DATA_LOCATION = 14;

    private TensorProto() {}
  }

  static final class SparseTensorProto {
    static final int VALUES = 1;
    static final int INDICES = 2;
    static final int DIMS = 3;

    private SparseTensorProto() {}
  }

  static final class SequenceProto {
    static final int NAME = 1;
    static final int ELEM_TYPE = 2;
    static final int TENSOR_VALUES = 3;

    private SequenceProto() {}
  }

  static final class OptionalProto {
    static final int NAME = 1;
    static final int ELEM_TYPE = 2;
    static final int TENSOR_VALUE = 3;
    static final int SEQUENCE_VALUE = 5;

    private OptionalProto() {}
  }

  static final class ValueInfoProto {
    static final int NAME = 1;
    static final int TYPE = 2;

    private ValueInfoProto() {}
  }

  static final class TypeProto {
    static final int TENSOR_TYPE = 1;
    static final int SEQUENCE_TYPE = 4;
    static final int MAP_TYPE = 5;
    static final int OPAQUE_TYPE = 7;
    static final int SPARSE_TENSOR_TYPE = 8;
    static final int OPTIONAL_TYPE = 9;

    private TypeProto() {}
  }

  static final class TensorTypeProto {
    static final int ELEM_TYPE = 1;
    static final int SHAPE = 2;

    private TensorTypeProto() {}
  }

  static final class SequenceTypeProto {
    static final int ELEM_TYPE = 1;

    private SequenceTypeProto() {}
  }

  static final class TensorShapeProto {
    static final int DIM = 1;

    private TensorShapeProto() {}
  }

  static final class DimensionProto {
    static final int DIM_VALUE = 1;
    static final int DIM_PARAM = 2;

    private DimensionProto() {}
  }
}
