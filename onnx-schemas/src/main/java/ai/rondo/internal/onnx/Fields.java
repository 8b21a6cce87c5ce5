package ai.rondo.internal.onnx;

/**
 * The numbers of the fields that Rondo models, by message, which tests check against {@code
 * onnx.proto}.
 */
final class Fields {
  private Fields() {}

  interface ModelProto {
    int IR_VERSION = 1;
    int PRODUCER_NAME = 2;
    int PRODUCER_VERSION = 3;
    int DOC_STRING = 6;
    int GRAPH = 7;
    int OPSET_IMPORT = 8;
    int METADATA_PROPS = 14;
    int FUNCTIONS = 25;
  }

  interface OperatorSetIdProto {
    int DOMAIN = 1;
    int VERSION = 2;
  }

  interface StringStringEntryProto {
    int KEY = 1;
    int VALUE = 2;
  }

  interface GraphProto {
    int NODE = 1;
    int NAME = 2;
    int INITIALIZER = 5;
    int INPUT = 11;
    int OUTPUT = 12;
    int VALUE_INFO = 13;
    int SPARSE_INITIALIZER = 15;
    int METADATA_PROPS = 16;
  }

  interface NodeProto {
    int INPUT = 1;
    int OUTPUT = 2;
    int NAME = 3;
    int OP_TYPE = 4;
    int ATTRIBUTE = 5;
    int DOMAIN = 7;
    int OVERLOAD = 8;
    int METADATA_PROPS = 9;
  }

  interface FunctionProto {
    int NAME = 1;
    int INPUT = 4;
    int OUTPUT = 5;
    int ATTRIBUTE = 6;
    int NODE = 7;
    int OPSET_IMPORT = 9;
    int DOMAIN = 10;
    int ATTRIBUTE_PROTO = 11;
    int OVERLOAD = 13;
  }

  interface AttributeProto {
    int NAME = 1;
    int F = 2;
    int I = 3;
    int S = 4;
    int T = 5;
    int G = 6;
    int FLOATS = 7;
    int INTS = 8;
    int STRINGS = 9;
    int TYPE = 20;
    int REF_ATTR_NAME = 21;
    int SPARSE_TENSOR = 22;
  }

  interface AttributeType {
    int UNDEFINED = 0;
    int FLOAT = 1;
    int INT = 2;
    int STRING = 3;
    int TENSOR = 4;
    int GRAPH = 5;
    int FLOATS = 6;
    int INTS = 7;
    int STRINGS = 8;
    int TENSORS = 9;
    int GRAPHS = 10;
    int SPARSE_TENSOR = 11;
    int SPARSE_TENSORS = 12;
    int TYPE_PROTO = 13;
    int TYPE_PROTOS = 14;
  }

  interface TensorProto {
    int DIMS = 1;
    int DATA_TYPE = 2;
    int SEGMENT = 3;
    int FLOAT_DATA = 4;
    int INT32_DATA = 5;
    int STRING_DATA = 6;
    int INT64_DATA = 7;
    int NAME = 8;
    int RAW_DATA = 9;
    int DOUBLE_DATA = 10;
    int UINT64_DATA = 11;
    int EXTERNAL_DATA = 13;
    int DATA_LOCATION = 14;
  }

  interface SparseTensorProto {
    int VALUES = 1;
    int INDICES = 2;
    int DIMS = 3;
  }

  interface SequenceProto {
    int NAME = 1;
    int ELEM_TYPE = 2;
    int TENSOR_VALUES = 3;
  }

  interface OptionalProto {
    int NAME = 1;
    int ELEM_TYPE = 2;
    int TENSOR_VALUE = 3;
    int SEQUENCE_VALUE = 5;
  }

  interface ValueInfoProto {
    int NAME = 1;
    int TYPE = 2;
    int METADATA_PROPS = 4;
  }

  interface TypeProto {
    int TENSOR_TYPE = 1;
    int SEQUENCE_TYPE = 4;
    int MAP_TYPE = 5;
    int OPAQUE_TYPE = 7;
    int SPARSE_TENSOR_TYPE = 8;
    int OPTIONAL_TYPE = 9;
  }

  interface TensorTypeProto {
    int ELEM_TYPE = 1;
    int SHAPE = 2;
  }

  interface SequenceTypeProto {
    int ELEM_TYPE = 1;
  }

  interface TensorShapeProto {
    int DIM = 1;
  }

  interface DimensionProto {
    int DIM_VALUE = 1;
    int DIM_PARAM = 2;
  }
}
