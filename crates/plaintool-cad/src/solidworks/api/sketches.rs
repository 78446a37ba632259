//! Sketches, their segments and their relations.

use super::*;

interfaces! {
    interface SketchManager = ISketchManager {
        get ActiveSketch() -> Option<Sketch>;
        method InsertSketch(UpdateEditRebuild: bool) -> ();
        get AddToDB() -> bool;
        put SetAddToDB as AddToDB(value: bool) -> ();
        method CreateLine(X1: Mm, Y1: Mm, Z1: Mm, X2: Mm, Y2: Mm, Z2: Mm) -> Option<Segment>;
        method CreateCenterLine(X1: Mm, Y1: Mm, Z1: Mm, X2: Mm, Y2: Mm, Z2: Mm) -> Option<Segment>;
        method CreateCornerRectangle(X1: Mm, Y1: Mm, Z1: Mm, X2: Mm, Y2: Mm, Z2: Mm) -> Vec<Segment>;
        method CreateCircleByRadius(XC: Mm, YC: Mm, Zc: Mm, Radius: Mm) -> Option<Segment>;
        method CreateArc(XC: Mm, YC: Mm, Zc: Mm, X1: Mm, Y1: Mm, Z1: Mm, X2: Mm, Y2: Mm, Z2: Mm,
            Direction: i16) -> Option<Segment>;
        method CreatePolygon(XC: Mm, YC: Mm, Zc: Mm, Xp: Mm, Yp: Mm, Zp: Mm, Sides: i32, Inscribed: bool) -> Vec<Segment>;
        method CreateEllipse(XC: Mm, YC: Mm, Zc: Mm, XMajor: Mm, YMajor: Mm, ZMajor: Mm,
            XMinor: Mm, YMinor: Mm, ZMinor: Mm) -> Option<Segment>;
        method CreateSpline3(PointData: Numbers<6>, Surfs: Unused, Direction: Unused, SimulateNaturalEnds: bool,
            Status: &mut Unused) -> Option<Segment>;
    }

    interface Sketch = ISketch {
        get ModelToSketchTransform() -> Transform;
        get RelationManager() -> RelationManager;
        method GetSketchSegments() -> Vec<Segment>;
        method GetSketchPoints2() -> Vec<Point>;
        method GetConstrainedStatus() -> swConstrainedStatus_e;
    }

    interface RelationManager = ISketchRelationManager {
        method AddRelation(Entities: Vec<Any>, RelationType: swConstraintType_e) -> Option<Relation>;
        method DeleteRelation(ThisRelation: &Relation) -> ();
    }

    interface Relation = ISketchRelation {}

    interface Segment = ISketchSegment {
        method GetName() -> String;
        method GetType() -> swSketchSegments_e;
        get ConstructionGeometry() -> bool;
        put SetConstructionGeometry as ConstructionGeometry(value: bool) -> ();
        method Select4(Append: bool, Data: &SelectData) -> bool;
    }

    interface Line = ISketchLine {
        method GetStartPoint2() -> Point;
        method GetEndPoint2() -> Point;
    }

    interface Arc = ISketchArc {
        method GetStartPoint2() -> Point;
        method GetEndPoint2() -> Point;
        method GetCenterPoint2() -> Point;
        method GetRadius() -> Mm;
        method GetRotationDir() -> i32;
        method IsCircle() -> i32;
    }

    interface Ellipse = ISketchEllipse {
        method GetCenterPoint2() -> Point;
        method GetMajorPoint2() -> Point;
        method GetMinorPoint2() -> Point;
    }

    interface Spline = ISketchSpline {
        method GetPoints2() -> Vec<Point>;
    }

    interface Point = ISketchPoint {
        get X() -> Mm;
        get Y() -> Mm;
        method Select4(Append: bool, Data: &SelectData) -> bool;
    }
}
