//! All of a net's parameters in one flat vector, so that copying or updating them is one kernel.

use tch::Tensor;

use crate::model::{Array, Graph, Parameter, Role};

/// The 3×3 convolutions come first, those of one shape together, so that Muon can take them as a batch.
/// Each is stored as `[out][row][column][in]`, which is how cuDNN and oneDNN want them.
pub struct Layout {
    parameters: Vec<Parameter>,
    /// Their places in the graph, in the vector's order.
    order: Vec<usize>,
}

impl Layout {
    pub fn of(graph: &Graph) -> Layout {
        let parameters = graph.parameters.clone();
        let mut order: Vec<usize> = (0..parameters.len()).collect();
        order.sort_by_key(|&at| (parameters[at].role != Role::Convolution, &parameters[at].shape));
        Layout { parameters, order }
    }

    /// In the vector's order.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.order.iter().map(|&at| &self.parameters[at])
    }

    /// `arrays` are in the graph's order.
    pub fn flatten(&self, arrays: &[Array]) -> Vec<f32> {
        let mut flat = Vec::new();
        for &at in &self.order {
            let (start, values) = (flat.len(), &arrays[at].values);
            flat.resize(start + values.len(), 0.0);
            for (index, &value) in values.iter().enumerate() {
                flat[start + self.parameters[at].channels_last(index)] = value;
            }
        }
        flat
    }

    /// Each parameter's part of the vector, in the graph's order.
    pub fn parts<'a>(&self, mut flat: &'a [f32]) -> Vec<&'a [f32]> {
        self.in_graph_order(|it| flat.split_off(..it.count()).expect("it holds every parameter"))
    }

    /// The places of the parameters in the graph, in the vector's order.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn unflatten(&self, flat: &[f32]) -> Vec<Array> {
        let array = |(parameter, part): (&Parameter, &[f32])| {
            let values = (0..part.len()).map(|at| part[parameter.channels_last(at)]).collect();
            Array { shape: parameter.shape.clone(), values }
        };
        self.parameters.iter().zip(self.parts(flat)).map(array).collect()
    }

    /// Each parameter in PyTorch's shape and in the graph's order, sharing the vector's memory.
    pub fn views(&self, flat: &Tensor) -> Vec<Tensor> {
        let counts: Vec<i64> = self.parameters().map(|it| it.count() as i64).collect();
        let mut parts = flat.split_with_sizes(counts, 0).into_iter();
        self.in_graph_order(|parameter| {
            let part = parts.next().expect("it has a part for each");
            match *parameter.shape.iter().map(|&it| it as i64).collect::<Vec<_>>() {
                [out, inputs, rows, columns] => {
                    part.view([out, rows, columns, inputs]).permute([0, 3, 1, 2])
                }
                [out, inputs] => part.view([out, inputs]),
                _ => part,
            }
        })
    }

    /// Calls `make` in the vector's order.
    fn in_graph_order<T>(&self, make: impl FnMut(&Parameter) -> T) -> Vec<T> {
        let mut made: Vec<_> = self.order.iter().zip(self.parameters().map(make)).collect();
        made.sort_unstable_by_key(|&(&at, _)| at);
        made.into_iter().map(|(_, item)| item).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::torch::to_vec;
    use crate::model::Model;

    #[test]
    fn the_vector_holds_each_parameter_as_its_file_does() {
        let model = Model::for_test("5", 2, 9, false);
        let layout = Layout::of(&model.graph());
        let flat = layout.flatten(&model.arrays);
        assert_eq!(layout.unflatten(&flat), model.arrays);
        for (view, array) in layout.views(&Tensor::from_slice(&flat)).iter().zip(&model.arrays) {
            assert_eq!(to_vec(view), array.values);
        }
    }
}
