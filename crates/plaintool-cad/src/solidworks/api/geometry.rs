//! Bodies, faces, edges and transforms.

use glam::DAffine3;

use super::units::Area;
use super::*;

impl Transform {
    pub(crate) fn read(&self) -> plaintool::Result<DAffine3> {
        self.ArrayData().map(Into::into)
    }
}

interfaces! {
    interface Transform = IMathTransform {
        get ArrayData() -> Numbers<16>;
    }

    interface MathUtility = IMathUtility {
        method CreateTransform(ArrayDataIn: Numbers<16>) -> Transform;
    }

    interface Body = IBody2 {
        method GetFaces() -> Vec<Face>;
        method GetEdges() -> Vec<Edge>;
        method GetMassProperties(Density: f64) -> Numbers<6>;
        method GetMaterialPropertyName(ConfigName: &str, Database: &mut String) -> String;
        method GetExtremePoint(X: f64, Y: f64, Z: f64, Outx: &mut Mm, Outy: &mut Mm, Outz: &mut Mm) -> bool;
        method Select2(Append: bool, Data: &SelectData) -> bool;
    }

    interface Entity = IEntity {
        method Select4(Append: bool, Data: &SelectData) -> bool;
    }

    interface Face = IFace2 {
        method GetArea() -> Area;
        get Normal() -> Numbers<3>;
        method FaceInSurfaceSense() -> bool;
        method GetSurface() -> Surface;
        method GetFeature() -> Option<Feature>;
        method CreateSheetBody() -> Body;
        method GetTessTriangles(NoConversion: bool) -> Numbers<0>;
        method GetTessNorms() -> Numbers<0>;
    }

    interface Surface = ISurface {
        method Identity() -> swSurfaceTypes_e;
        get PlaneParams() -> Numbers<6>;
        get CylinderParams() -> Numbers<7>;
        get ConeParams2() -> Numbers<8>;
        method EvaluateAtPoint(PositionX: Mm, PositionY: Mm, PositionZ: Mm) -> Numbers<3>;
    }

    interface Edge = IEdge {
        method GetCurve() -> Curve;
        method GetCurveParams2() -> Numbers<8>;
        method GetCoEdges() -> Vec<CoEdge>;
    }

    interface CoEdge = ICoEdge {
        method GetLoop() -> Loop;
        method GetCurveParams() -> Numbers<8>;
        method Evaluate2(Param: f64, NumberOfDerivatives: i32) -> Numbers<6>;
    }

    interface Loop = ILoop2 {
        method GetFace() -> Face;
    }

    interface Curve = ICurve {
        method Identity() -> swCurveTypes_e;
        get CircleParams() -> Numbers<7>;
    }
}
