using UnityEngine;
using UnityEngine.InputSystem;

namespace Shooter
{
    [DisallowMultipleComponent]
    public class Ship : MonoBehaviour
    {
        [SerializeField] private GameObject bullet;
        [SerializeField] private Transform muzzle;
        [SerializeField, Range(0f, 100f)] private float heat;
        private InputAction steer;
        private InputAction fire;

        public float Heat => heat;

        private void Awake()
        {
            steer = new InputAction("Steer", InputActionType.Value);
            steer.AddCompositeBinding("2DVector")
                .With("Up", "<Keyboard>/w")
                .With("Down", "<Keyboard>/s")
                .With("Left", "<Keyboard>/a")
                .With("Right", "<Keyboard>/d");
            steer.AddBinding("<Gamepad>/leftStick");
            fire = new InputAction("Fire", InputActionType.Button);
            fire.AddBinding("<Mouse>/leftButton");
            fire.AddBinding("<Gamepad>/rightTrigger");
        }

        private void OnEnable()
        {
            steer.Enable();
            fire.Enable();
        }

        private void Update()
        {
            transform.position += 8 * Time.deltaTime * (Quaternion.Euler(90f, 0f, 0f) * steer.ReadValue<Vector2>());
            heat = Mathf.Clamp(heat - 20 * Time.deltaTime, 0f, 100f);
            if (fire.WasPressedThisFrame() && heat < 80)
            {
                Instantiate(bullet, muzzle.position, muzzle.rotation);
                heat = Mathf.Clamp(heat + 15, 0f, 100f);
            }
        }

        private void OnDisable()
        {
            steer.Disable();
            fire.Disable();
        }

        private void OnDestroy()
        {
            steer.Dispose();
            fire.Dispose();
        }
    }
}
